"""Live and Steps, driven by keys, over a real tournament process that plays a small game."""

import asyncio

import psutil
import pytest
from textual.css.query import NoMatches

from lab.views.tui.board import State
from lab.views.tui.plot import PlotPane
from tests.tournament import counting
from tests.views.tui.driving import league_replay, opened, ready, replaying, stored, using
from tournament.play.executor import Local

THREE = {"low": "1 1", "high": "20 30", "mid": "4 error 4 warn raise"}


async def test_one_key_plays_the_tournament_and_says_why_a_player_lost(tmp_path):
    app = ready(tmp_path, THREE, tail='[[expect]]\nplayer = "low"\nmin_score = 5')
    async with using(app) as user:
        await user.sees("READY", "Press s to play 3 matches")
        assert not (tmp_path / "run").exists()
        await user.press("s")
        await user.sees("FINISHED", "3/3", "Expectation failed: low should reach 5", "low lost to high by 48")
        await user.sees("Cross table", "━ low ━ high", "40 ┫")
        await user.press("escape", "j", "enter")
        await user.sees("mid lost to high by 42", "2 steps failed. Step 1: ✗ NameError")
        await user.press("e")
        await user.sees("Step 1 of mid", "count('error')", "NameError: oops")
        await user.press("e")
        await user.sees("Step 3 of mid", "! that was rash")
        await user.press("e")
        await user.sees("mid failed at step 4", "ValueError: no idea")


async def test_pause_stop_resume_and_replay_after_an_edit(tmp_path):
    app = ready(tmp_path, {**THREE, "mid": "77 wait"})
    async with using(app) as user:
        await user.press("s")
        await user.sees("PLAYING", "1/3", "low 2 · mid 77")
        await user.press("x")
        await user.sees("STOPPED", "1/3")
        await user.press("s")
        await user.sees("PLAYING", "low 2 · mid 77")
        (tmp_path / "policy2.txt").write_text("88 wait")
        await user.press("r")
        await user.sees("PLAYING", "low 2 · mid 88")
        await user.press("p")
        (tmp_path / "go").touch()
        await user.sees("PAUSED", "2/3")
        assert app.cursor.board.matches[2].state is State.WAITING
        await user.press("p")
        await user.sees("FINISHED", "3/3")
    assert len(list((tmp_path / "run").rglob("results.json"))) == 3


@pytest.mark.parametrize(("key", "code"), [("q", 0), ("ctrl+c", 130)])
async def test_quitting_mid_tournament_leaves_no_process_and_a_run_that_resumes(tmp_path, key, code):
    app, before = ready(tmp_path, {"a": "5 wait"}), set(psutil.Process().children(recursive=True))
    async with using(app) as user:
        await user.press("s", "3")
        await user.sees("said 5")
        await user.press(key)
    assert app.return_code == code
    assert set(psutil.Process().children(recursive=True)) <= before
    (tmp_path / "go").touch()
    async with using(opened(tmp_path / "run", executor=Local(counting.Counting()))) as user:
        await user.sees("STOPPED")
        await user.press("s")
        await user.sees("FINISHED", "a scored 5")


async def test_a_config_broken_since_opening_is_a_message(tmp_path):
    async with using(ready(tmp_path, THREE), (200, 50)) as user:
        (tmp_path / "policy0.txt").unlink()
        await user.press("s")
        await user.sees("READY", "players.low.file: there is no file")


async def test_a_folder_that_the_system_will_not_open_is_a_message(tmp_path):
    (tmp_path / "odd").mkdir()
    (tmp_path / "odd/run.json").symlink_to("x" * 300)
    async with using(ready(tmp_path, THREE)) as user:
        await user.press("o")
        await user.enters("odd")
        await user.sees("READY", "odd", "File name too long")


async def test_going_in_and_out_zoom_filters_and_help(tmp_path):
    async with using(await stored(tmp_path, THREE)) as user:
        await user.press("G", "enter", "j", "enter")
        await user.sees("Step 2 of mid", "Seats")
        await user.press("z", "left_square_bracket")
        await user.sees("Step 1 of mid", "NameError: oops", without="Seats")
        await user.press("escape", "escape", "E", "j")
        await user.sees("Step 3 of mid", without="count('4')")
        await user.press("slash")
        await user.enters("IDEA")
        await user.sees("Step 4 of mid", "errors /IDEA", without="rash")
        await user.press("escape")
        await user.sees("count('4')")
        await user.press("question_mark")
        await user.sees("Copy the step's program", "Everywhere")
        await user.press("escape", "escape")
        await user.sees("Standings")


async def test_a_stored_run_opens_on_the_worst_match_of_the_player_who_is_no_baseline(tmp_path):
    async with using(await stored(tmp_path, {"idle": "0", "mine": "5", "burner": "9"})) as user:
        await user.sees("mine lost to burner by 4")


@pytest.mark.parametrize("turns", range(3))
async def test_quitting_while_the_chart_is_built_is_no_crash(tmp_path, turns):
    app = replaying(tmp_path, league_replay())
    async with using(app):
        await app.mount(pane := PlotPane())
        pane.show([("mine", [1.0, 2.0])], 2)
        while not pane.children:
            await asyncio.sleep(0)
        for _ in range(turns):
            await asyncio.sleep(0)
        await app.action_quit()
    assert app.return_code == 0


async def test_a_missing_widget_is_a_crash_at_any_other_time(tmp_path):
    app = replaying(tmp_path, league_replay())
    with pytest.raises(NoMatches):
        async with using(app):
            app.call_later(app.query_one, "#nowhere")
            await app.task


async def test_a_slow_start_says_what_it_waits_for_until_a_step_is_played(tmp_path):
    async with using(ready(tmp_path, {"a": "5 wait"}, head='name = "slow to start"')) as user:
        await user.press("s")
        await user.sees("STARTING", "Fetching the abacus: [3] of 9 beads")
        (tmp_path / "fetched").touch()
        await user.sees("after 1 step", without="Fetching")


async def test_failed_policies_share_one_line_where_its_key_works(tmp_path):
    async with using(ready(tmp_path, {"a": "raise", "b": "raise"})) as user:
        await user.press("s")
        await user.sees("FINISHED", "The policies a, b failed. Press e")
        await user.press("6")
        await user.sees("Runs and replays", without="Press e")


async def test_rivals_names_are_whole_again_when_the_terminal_grows(tmp_path):
    async with using(await stored(tmp_path, {"the_first": "3", "the_second": "2", "the_third": "1"})) as user:
        await user.sees("the_…")
        await user.pilot.resize_terminal(200, 50)
        await user.sees("the_first  the_second  the_third")


async def test_no_color_draws_every_view_in_grey_with_errors_legible(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(await stored(tmp_path, THREE), (120, 60)) as user:
        await user.sees("40 ┫")
        for key, text in [("2", "Standings"), ("1", "Players"), ("3", "Seats"), ("4", "Stalled"), ("6", "Runs and")]:
            await user.press(key)
            await user.sees(text)
            colours = {part.style.color for strip in user.strips() for part in strip if part.style and part.style.color}
            assert {len(set(colour.get_truecolor())) for colour in colours} == {1}
        await user.press("2", "e")
        await user.sees("✗ NameError")
        errors = [part for strip in user.strips() for part in strip if "✗ NameError" in part.text]
        assert min(part.style.color.get_truecolor().red for part in errors) > 200


async def test_a_narrow_terminal_still_names_the_chosen_matchs_task_and_seed(tmp_path):
    async with using(await stored(tmp_path, THREE, 'tasks = ["small", "large"]\nrounds = 2')) as user:
        await user.press("G", "enter")
        await user.sees("large, seed 1")


async def test_faults_and_unreliable_scores_say_why(tmp_path):
    async with using(await stored(tmp_path, {"a": "cheat", "b": "1", "c": "fault"}), (200, 50)) as user:
        await user.sees("2 faults", "This score is unreliable: it cheated")
        await user.press("j")
        await user.sees("not scored: the abacus fell over")


async def test_markup_and_escape_sequences_are_text_in_every_view(tmp_path):
    async with using(await stored(tmp_path, {"[/b]工厂": "odd"}, 'name = "[red]x"')) as user:
        await user.sees("[/b]工厂 scored 0", "━ [/b]工厂", "[red]x")
        await user.press("3")
        await user.sees("Step 0 of [/b]工厂", r"[/b] \x1b[2J \ud800")
        await user.press("4")
        await user.sees("[/b]工厂 · step 0", "replay.json")
        await user.press("1")
        await user.sees("[x] [/b]工厂")
        await user.press("6")
        await user.sees("[red]x      1/1", "policy0.txt v1")


async def test_a_long_run_scrolls_and_keeps_one_log_in_memory(tmp_path):
    app = await stored(tmp_path, {f"p{n}": str(n) for n in range(9)})
    async with using(app) as user:
        await user.press("j", "j", "G")
        await user.sees("p7 7 · p8 8", "p7 lost to p8 by 1")
    assert sum(view.logs is not None for view in app.cursor.board.matches) == 1
