"""The app, driven by keys, over a real tournament process that plays a small game."""

import asyncio
import json
from contextlib import asynccontextmanager

import psutil
import pytest

from lab.tui.app import LabApp
from lab.tui.board import Board, State
from lab.tui.launcher import Launcher
from lab.tui.replay import replay_events
from tests.tournament import counting
from tests.tui.test_replay import league_replay
from tournament.config_file import load_config
from tournament.executor import Local
from tournament.schedule import schedule
from tournament.stored import StoredRun

THREE = {"low": "1 1", "high": "20 30", "mid": "4 error 4 warn raise"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def sees(self, *texts):
        try:
            async with asyncio.timeout(30):
                while not all(text in self.screen() for text in texts):
                    await self.pilot.pause()
        except TimeoutError:
            pytest.fail(f"{texts} never appeared on\n{self.screen()}")


@asynccontextmanager
async def using(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        yield User(pilot)


def ready(folder, policies, head="", tail=""):
    path, game = counting.write_config(folder, policies, head, tail), counting.Counting()
    launcher = Launcher(Local(counting.Counting()), lambda: load_config(path, game), folder / "run", 1)
    return LabApp(Board.preview(schedule(launcher.load(), game).plan), launcher)


async def stored(folder, policies, head=""):
    await counting.play(counting.write_config(folder, policies, head), folder / "run")
    return LabApp(Board(StoredRun(folder / "run").summary()))


async def test_one_key_plays_the_tournament_and_another_finds_the_traceback(tmp_path):
    app = ready(tmp_path, THREE, tail='[[expect]]\nplayer = "low"\nmin_score = 5')
    async with using(app) as user:
        await user.sees("READY", "Press s to play 3 matches")
        assert not (tmp_path / "run").exists()
        await user.press("s")
        await user.sees("FINISHED", "3/3", "low 2 · high 50", "Expectation failed: low should reach 5")
        assert [row.name for row in app.board.standings] == ["high", "mid", "low"]
        await user.press("2", "g", "e")
        await user.sees("Step 1 of mid", "count('error')", "NameError: oops")
        await user.press("e")
        await user.sees("Step 3 of mid", "! that was rash")
        await user.press("e")
        await user.sees("mid failed at step 4", "ValueError: no idea")


async def test_live_scores_then_stop_resume_and_replay_after_an_edit(tmp_path):
    app = ready(tmp_path, {**THREE, "mid": "77 wait"})
    async with using(app) as user:
        await user.press("s")
        await user.sees("PLAYING", "1/3", "low 2 · mid 77")
        await user.press("l")
        await user.sees("Step 0 of mid", "said 77")
        await user.press("x")
        await user.sees("STOPPED", "1/3")
        (tmp_path / "go").touch()
        await user.press("s")
        await user.sees("FINISHED", "3/3")
        (tmp_path / "policy0.txt").write_text("999")
        await user.press("s")
        await user.sees("FINISHED", "low 999 · mid 77")
    assert len(list((tmp_path / "run").rglob("results.json"))) == 5


@pytest.mark.parametrize(("key", "code"), [("q", 0), ("ctrl+c", 130)])
async def test_quitting_mid_tournament_leaves_no_process(tmp_path, key, code):
    app, before = ready(tmp_path, {"a": "5 wait"}), set(psutil.Process().children(recursive=True))
    async with using(app) as user:
        await user.press("s")
        await user.sees("said 5")
        await user.pilot.press(key)
    assert app.return_code == code
    assert set(psutil.Process().children(recursive=True)) <= before


async def test_a_config_broken_since_opening_is_a_message(tmp_path):
    async with using(ready(tmp_path, THREE), (200, 50)) as user:
        (tmp_path / "policy0.txt").unlink()
        await user.press("s")
        await user.sees("READY", "players.low.file: there is no file")


async def test_enter_goes_in_escape_goes_out_and_zoom_fills_the_screen(tmp_path):
    async with using(await stored(tmp_path, THREE)) as user:
        await user.press("j", "enter", "j", "enter", "j", "enter")
        await user.sees("Step 2 of mid", "Standings")
        assert user.app.focused.id == "detail"
        await user.press("z", "left_square_bracket")
        await user.sees("Step 1 of mid", "NameError: oops")
        assert "Standings" not in user.screen()
        await user.press("escape")
        await user.sees("Standings")
        await user.press("escape", "escape", "escape", "escape")
        assert user.app.focused.id == "standings"
        await user.press("enter")
        await user.sees("Step 0 of high")


async def test_a_narrow_terminal_still_names_the_chosen_matchs_task_and_seed(tmp_path):
    async with using(await stored(tmp_path, THREE, 'tasks = ["small", "large"]\nrounds = 2')) as user:
        await user.press("G")
        await user.sees("large, seed 1")


async def test_help_opens_and_closes(tmp_path):
    async with using(await stored(tmp_path, THREE)) as user:
        await user.press("question_mark")
        await user.sees("Zoom the pane", "it is unreliable")
        await user.press("escape")
        assert "Zoom the pane" not in user.screen()


async def test_faults_and_unreliable_scores_say_why(tmp_path):
    async with using(await stored(tmp_path, {"a": "cheat", "b": "1", "c": "fault"}), (200, 50)) as user:
        await user.sees("2 faults", "This score is unreliable: it cheated")
        await user.press("j")
        await user.sees("not scored: the abacus fell over")


async def test_markup_and_escape_sequences_are_text(tmp_path):
    async with using(await stored(tmp_path, {"[/b]工厂": "odd"}, 'name = "[red]x"')) as user:
        await user.sees("Step 0 of [/b]工厂", "[red]x", r"[/b] \x1b[2J \ud800")


async def test_a_long_run_scrolls_and_keeps_one_log_in_memory(tmp_path):
    app = await stored(tmp_path, {f"p{n}": str(n) for n in range(9)})
    async with using(app) as user:
        await user.press("j", "j", "G")
        await user.sees("p7 7 · p8 8", "Step 0 of p7")
    assert app.board.count(State.FINISHED) == 36
    assert sum(view.logs is not None for view in app.board.matches) == 1


async def test_a_replay_opens_on_its_steps_and_huge_output_is_clipped_until_zoomed(tmp_path):
    replay = league_replay()
    replay["seats"][0]["steps"][0]["output"] = "".join(f"line {n}\n" for n in range(1000))
    (path := tmp_path / "replay.json").write_text(json.dumps(replay))
    async with using(LabApp(Board(replay_events(path))), (100, 30)) as user:
        await user.sees("Nothing ran")
        await user.press("left_square_bracket")
        await user.sees("league", "move_to(ore)", "line 0")
        assert "Start" not in user.screen()
        await user.press("5")
        clipped = user.app.focused.virtual_size.height
        await user.press("z", "G")
        await user.sees("line 999")
        assert clipped < 500 < 1000 < user.app.focused.virtual_size.height
