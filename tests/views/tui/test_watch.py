from lab.tools.inputs import Request
from lab.views.tui.app import LabApp
from lab.views.tui.launcher import Launcher
from tests.tournament.counting import Counting, write_config
from tests.views.tui.driving import using
from tournament.play.executor import Local


async def test_it_plays_at_once_and_again_when_a_policy_or_the_config_is_saved(tmp_path):
    config = write_config(tmp_path, {"mine": "4321"})
    launcher = Launcher(Local(Counting()), 1)
    app = LabApp(launcher.open(Request.parse([config], tmp_path / "run", {})), launcher, watch=True)
    async with using(app) as user:
        await user.sees("FINISHED", "4,321")
        good = config.read_text()
        config.write_text("players = [")
        await user.sees("not valid TOML")
        config.write_text(good)
        (tmp_path / "policy0.txt").write_text("wait")
        await user.sees("PLAYING")
        (tmp_path / "policy0.txt").write_text("8765")
        await user.sees("FINISHED", "8,765")
