import json
import shutil
import subprocess
import sys

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from lab.views.report.save import save_report

expect.set_options(timeout=30_000)  # for a busy machine

HOSTILE = "</script><img src=x onerror=alert(1)> $name 工場"
POLICY = f"""
import os
from players.client import FunctionPolicy, main_for

def program(step, observation):
    print("planning step", step, flush=True)
    if step in (2, 4):
        raise KeyError({HOSTILE!r})
    if step == 5:
        os._exit(3)
    return [
        "place_entity(Prototype.StoneFurnace, position=Position(4, 4))",
        "print({HOSTILE!r}, chr(27) + '[31m', chr(0xD800))\\nslep(1)\\nx = 1 / 0",
        "",
        "pickup_entity(Prototype.StoneFurnace, Position(4, 4))",
    ][step]

main_for(lambda: FunctionPolicy(program))
"""
CONFIG = f"""
name = "{HOSTILE}"
rounds = 2
rules = {{ max_steps = 6 }}
players = [{{ name = "{HOSTILE}", file = "policy.py" }}, {{ name = "burner", baseline = "burner" }}]
"""


@pytest.fixture
def hostile():
    """Text that does harm wherever it is taken for markup."""
    return HOSTILE


@pytest.fixture(scope="session")
def _played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    (folder / "policy.py").write_text(POLICY)
    (folder / "run.toml").write_text(CONFIG)
    command = [sys.executable, "-m", "lab", "run", "run.toml", "--out", "run"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "run"


@pytest.fixture
def run(_played, tmp_path):
    """Two matches of the burner against a policy that is hostile in name, programs, output and traceback.

    Its program fails at step 1. The policy itself raises at steps 2 and 4, and exits at step 5.
    """
    return shutil.copytree(_played, tmp_path / "run")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def _browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("needs Chromium on PATH. On Debian: apt-get install chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def visit(_browser):
    """Opens a page, offline if it is a file. Anything on its console, or any request of its own, fails the test."""
    contexts, complaints = [], []

    async def open_page(url, phone=False, may_lose_connection=False):
        device = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True} if phone else {}
        contexts.append(await _browser.new_context(offline=url.startswith("file:"), **device))
        page = await contexts[-1].new_page()
        for event in ("pageerror", "dialog", *["console"] * (not may_lose_connection)):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request))
        await page.goto(url)
        return page

    yield open_page
    for context in contexts:
        await context.close()
    assert complaints == []


@pytest.fixture
def page_of(tmp_path):
    """The address of the page of a replay with these seats, each given as its steps or as keys of a seat."""

    def write(*seats, **more):
        seats = [seat if isinstance(seat, dict) else {"steps": seat} for seat in seats]
        for slot, seat in enumerate(seats):
            steps = [{"step": number, "score": 0} | step for number, step in enumerate(seat["steps"])]
            seats[slot] = {"name": f"seat{slot}", "final_score": 0} | seat | {"steps": steps}
        replay = {"format": "cogame-factorio-replay", "version": 1, "task": {"key": "open_play"}, "seats": seats}
        (tmp_path / "lone.json").write_text(json.dumps(replay | more))
        return save_report(tmp_path / "lone.json").as_uri()

    return write
