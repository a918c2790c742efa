"""The main screens, cell for cell and with their colours, against the files in `snapshots`. `cat` shows one.

After a change that is meant, write them again with: LAB_UPDATE_SNAPSHOTS=1 pytest tests/views/tui/test_snapshots.py
"""

import asyncio
import os
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

import pytest

from tests.views.tui.driving import ready, replaying, using
from tests.views.tui.small_factory import small_factory

FOLDER = Path(__file__).parent / "snapshots"
SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 44)], ids=["80x24", "160x44"])


@pytest.fixture(autouse=True)
def _default_colours(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)


def in_colour(user):
    lines = (
        "".join(part.style.render(part.text) if part.style else part.text for part in strip.simplify())
        for strip in user.strips()
    )
    return "".join(f"{line}\n" for line in lines)


async def assert_snapshot(user, name):
    """Waits for the screen to become the stored one, so a busy machine only takes longer."""
    path = FOLDER / "{}-{}x{}.ansi".format(name, *user.app.size)
    if os.environ.get("LAB_UPDATE_SNAPSHOTS"):
        await user.app.workers.wait_for_complete()
        await user.pilot.pause(1)
        path.write_text(in_colour(user), encoding="utf-8")
    expected = path.read_text(encoding="utf-8")
    with suppress(TimeoutError):
        async with asyncio.timeout(30):
            while in_colour(user) != expected:
                await user.pilot.pause()
    changes = "".join(unified_diff(expected.splitlines(True), in_colour(user).splitlines(True), path.name, "now", n=0))
    assert not changes, f"{__doc__}\n{changes}"


@SIZES
async def test_the_views_of_a_match(tmp_path, size):
    async with using(replaying(tmp_path, small_factory()), size) as user:
        for name, key in [("steps", "3"), ("live", "2"), ("factory", "4"), ("machine", "w")]:
            await user.press(key)
            await assert_snapshot(user, name)


@SIZES
async def test_a_tournament_that_is_ready(tmp_path, size):
    async with using(ready(tmp_path, {"a": "1", "b": "2"}, 'name = "nightly"'), size) as user:
        await assert_snapshot(user, "ready")
