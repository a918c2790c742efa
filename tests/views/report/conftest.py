import shutil
import subprocess
import sys

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

expect.set_options(timeout=30_000)  # for a busy machine

HOSTILE = "</script><img src=x onerror=alert(1)> $name 工場"
POLICY = f"""
from players.client import FunctionPolicy, main_for

def program(step, observation):
    if step == 2:
        raise KeyError({HOSTILE!r})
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
rules = {{ max_steps = 4 }}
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
    """Two matches of the burner against a policy that is hostile in name, programs, output and traceback."""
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

    async def open_page(url):
        contexts.append(await _browser.new_context(offline=url.startswith("file:")))
        page = await contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request))
        await page.goto(url)
        return page

    yield open_page
    for context in contexts:
        await context.close()
    assert complaints == []
