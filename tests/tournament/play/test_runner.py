import asyncio
import json

import pytest

from tests.tournament.counting import Counting, play, write_config
from tournament.events import MatchFaulted, MatchFinished, StandingsChanged, StepPlayed, TournamentEnded
from tournament.run_folder.reader import StoredRun

THREE = {"low": "1", "high": "2 3", "mid": "4 error"}


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def rows(events):
    return {row.name: row for row in of(StandingsChanged, events)[-1].rows}


async def test_a_round_robin_is_played_ranked_and_stored(tmp_path):
    events = await play(write_config(tmp_path, THREE), tmp_path / "run")
    table = [(row.name, row.mean, row.wins, row.error_steps, row.world) for row in rows(events).values()]
    assert table == [("high", 5, 2, 0, "abacus"), ("mid", 4, 1, 2, "abacus"), ("low", 1, 0, 0, "abacus")]
    assert events[-1] == TournamentEnded(faults=0, unmet=())
    stored = StoredRun(tmp_path / "run")
    assert rows(list(stored.summary())) == rows(events)
    match = stored.plan().matches[0].id
    assert json.loads((stored.match_folder(match) / "results.json").read_text()) == {"scores": [1, 5]}
    assert stored.steps(match) == [step for step in of(StepPlayed, events) if step.match == match]


@pytest.mark.parametrize("jobs", [1, 2])
async def test_jobs_is_how_many_matches_play_at_once(tmp_path, jobs):
    await play(write_config(tmp_path, THREE), tmp_path / "run", game := Counting(), jobs=jobs)
    assert game.most_at_once == jobs


async def test_resuming_plays_only_an_edited_policys_matches_and_forgets_its_old_version(tmp_path):
    path, out = write_config(tmp_path, THREE), tmp_path / "run"
    await play(path, out)
    await play(path, out, game := Counting())
    assert game.played == []

    events = await play(write_config(tmp_path, {**THREE, "low": "9"}), out, game)
    assert len(game.played) == 2
    assert (rows(events)["low"].mean, rows(events)["low"].episodes) == (9, 2)
    assert rows(list(StoredRun(out).summary())) == rows(events)

    events = await play(write_config(tmp_path, THREE), out, game := Counting())
    assert (game.played, rows(events)["low"].mean) == ([], 1)


async def test_a_new_player_or_round_adds_matches_and_repeats_none(tmp_path):
    await play(write_config(tmp_path, THREE), tmp_path / "run", game := Counting())
    await play(write_config(tmp_path, {**THREE, "new": "0"}, "rounds = 2"), tmp_path / "run", game)
    assert len(game.played) == len(set(game.played)) == 12


async def test_a_policy_edited_during_the_run_is_not_scored_as_its_old_version(tmp_path):
    def edit(event):
        if isinstance(event, MatchFinished):
            (tmp_path / "policy0.txt").write_text("1000")

    events = await play(write_config(tmp_path, THREE), tmp_path / "run", listen=edit, jobs=1)
    [fault] = of(MatchFaulted, events)
    assert "low was edited" in fault.message
    assert (rows(events)["low"].mean, len(of(MatchFinished, events))) == (1, 2)


async def test_a_host_fault_is_retried_and_its_files_are_kept(tmp_path):
    events = await play(write_config(tmp_path, {"a": "1 fault-once", "b": "2"}), tmp_path / "run")
    assert [fault.retrying for fault in of(MatchFaulted, events)] == [True]
    assert (events[-1].faults, rows(events)["a"].episodes, rows(events)["a"].faults) == (0, 1, 0)
    [attempt] = (tmp_path / "run" / "attempts").iterdir()
    assert json.loads((attempt / "fault.json").read_text())["message"] == "the abacus fell over"


@pytest.mark.parametrize("word", ["fault", "bug"])
async def test_a_second_fault_is_shown_not_scored_and_played_again_on_resuming(tmp_path, word):
    path, out = write_config(tmp_path, {**THREE, "low": f"7 {word}"}), tmp_path / "run"
    events = await play(path, out, game := Counting())
    assert (events[-1].faults, len(game.played)) == (2, 5)
    assert (rows(events)["low"].mean, rows(events)["low"].faults, rows(events)["high"].wins) == (None, 2, 1)
    assert rows(list(StoredRun(out).summary())) == rows(events)
    assert len(list(out.rglob("results.json"))) == 1
    await play(path, out, game := Counting())
    assert len(game.played) == 4


async def test_policy_failures_and_unreliable_episodes_are_scored_and_counted(tmp_path):
    events = await play(write_config(tmp_path, {"a": "3 raise raise", "b": "cheat 4"}), tmp_path / "run")
    table = [(row.name, row.mean, row.policy_failures, row.unreliable) for row in rows(events).values()]
    assert table == [("b", 4, 0, 1), ("a", 3, 2, 0)]


async def test_cancelling_keeps_finished_matches_and_resuming_plays_the_rest(tmp_path):
    path, out = write_config(tmp_path, {**THREE, "mid": "4 wait"}), tmp_path / "run"

    def stop_at_mid(event):
        if isinstance(event, StepPlayed) and event.score == 4:
            running.cancel()

    running = asyncio.create_task(play(path, out, listen=stop_at_mid, jobs=1))
    with pytest.raises(asyncio.CancelledError):
        await running
    assert len(list(out.rglob("results.json"))) == 1
    (tmp_path / "go").touch()
    events = await play(path, out, game := Counting())
    assert (len(game.played), {row.episodes for row in rows(events).values()}) == (2, {2})


async def test_expectations_are_checked_at_the_end(tmp_path):
    path = write_config(tmp_path, THREE, tail='[[expect]]\nplayer = "low"\nbeats = "mid"')
    assert (await play(path, tmp_path / "run"))[-1].unmet == ("low should beat mid, but its mean is 1 to 4.",)
