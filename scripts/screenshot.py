"""Makes the README's pictures by playing a real tournament in the app: python -m scripts.screenshot"""

import asyncio
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from lab.tools.inputs import Request
from lab.views.cli.flags import ExecutorFlags
from lab.views.tui.app import LabApp
from lab.views.tui.launcher import Launcher
from lab.views.tui.status import Activity

ROOT = Path(__file__).resolve().parent.parent
WEB_FONT = re.compile(r"@font-face \{.*?\}", re.DOTALL)  # a picture should fetch nothing
SIZE = 150, 42
CONFIG = """
name = "first-try"
rules.max_steps = 30
players = [
    { name = "my_player", file = "my_player.py" },
    { name = "burner", baseline = "burner" },
    { name = "handcraft", baseline = "handcraft" },
    { name = "engineer", baseline = "engineer" },
]
"""
# Each picture, and the keys that lead to it from the one before.
PICTURES = {"live": ["g"], "factory": ["G", "n", "4", "plus", "plus", "j"]}


async def photograph() -> None:
    Path("my_player.py").write_bytes((ROOT / "configs/my_player.py").read_bytes())
    (config := Path("first-try.toml")).write_text(CONFIG)
    launcher = Launcher(ExecutorFlags().executor(), None)
    app = LabApp(launcher.open(Request.parse([config], Path("runs/first-try"), {})), launcher)
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press("s")
        while app.play.activity is not Activity.IDLE:
            await pilot.pause(0.5)
        if app.play.messages:
            raise SystemExit("\n".join(app.play.messages))
        for name, keys in PICTURES.items():
            await pilot.press(*keys)
            await pilot.pause(0.5)
            path = ROOT / "docs" / "images" / f"app-{name}.svg"
            picture = app.export_screenshot(title="lab tui", simplify=True)
            path.write_text(WEB_FONT.sub("", picture), encoding="utf-8")
            print(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        asyncio.run(photograph())
