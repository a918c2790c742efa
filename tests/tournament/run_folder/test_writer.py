import json
from pathlib import Path

import pytest

from tests.tournament.counting import Counting, play, write_config
from tournament.config.file import load_config
from tournament.errors import LabError
from tournament.events import StepPlayed
from tournament.play.executor import Local
from tournament.play.runner import run_match
from tournament.run_folder.reader import StoredRun
from tournament.run_folder.writer import claim


@pytest.fixture
async def run(tmp_path):
    await play(write_config(tmp_path, {"a": "1 odd", "b": "2"}, tail='env = { KEY = "hunter2" }'), tmp_path / "run")
    return tmp_path / "run"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_states_its_format_and_holds_no_secret(run):
    manifest = json.loads((run / "run.json").read_text())
    assert (manifest["format"], manifest["version"]) == ("cogame-lab-run", 1)
    assert not any(b"hunter2" in data for data in contents(run).values())


def test_text_that_is_not_valid_unicode_survives(run):
    stored = StoredRun(run)
    assert stored.steps(stored.plan().matches[0].id)[1].output.endswith("\ud800")


async def test_nothing_is_lost_to_another_config_or_to_playing_again(run, tmp_path):
    before = {data for path, data in contents(run).items() if path.name != "statistics.json"}  # only a cache
    await play(tmp_path / "config.toml", run, resume=False)
    await play(write_config(tmp_path, {"c": "3"}), run)
    assert before <= set(contents(run).values())


async def test_resuming_a_finished_run_changes_no_file(run, tmp_path):
    before = contents(run)
    await play(tmp_path / "config.toml", run)
    assert contents(run) == before


async def play_one_match(project, out, words="1"):
    game = Counting()
    config = load_config(write_config(project, {"a": words}, 'name = "match"'), game)
    with claim(out) as folder:
        await run_match(config, Local(game), folder, lambda event: None)


async def test_a_run_of_another_name_does_not_take_a_tournaments_place(run, tmp_path):
    before = contents(run)
    with pytest.raises(LabError, match="holds the run 'tournament', not 'match'"):
        await play_one_match(tmp_path, run)
    assert contents(run) == before


async def test_a_run_may_be_renamed(tmp_path):
    await play(write_config(tmp_path, {"a": "1"}), tmp_path / "run")
    await play(write_config(tmp_path, {"a": "1"}, 'name = "other"'), tmp_path / "run", game := Counting())
    assert game.played == []


@pytest.mark.parametrize("name", ["results.json", "replay.json"])
async def test_a_match_replaces_its_own_copies_but_no_file_of_the_users(tmp_path, name):
    for words in "12":
        await play_one_match(tmp_path, out := tmp_path / "out", words)
    assert json.loads((out / "results.json").read_text()) == {"scores": [2]}
    (out / name).write_text("mine")
    before = contents(out)
    with pytest.raises(LabError, match=f"{name} is not a file that the lab wrote"):
        await play_one_match(tmp_path, out)
    assert contents(out) == before


async def test_the_copies_of_a_match_do_not_outlive_its_plan(tmp_path):
    await play_one_match(tmp_path, out := tmp_path / "out")
    (out / "replay.json").write_text("mine")
    await play(write_config(tmp_path, {"a": "2"}, 'name = "match"'), out)
    assert (not (out / "results.json").exists(), (out / "replay.json").read_text()) == (True, "mine")


def test_a_second_runner_is_refused_until_the_first_is_done(run):
    with claim(run), pytest.raises(LabError, match="Another run is writing"), claim(run):
        pass
    with claim(run) as folder:
        assert folder.plan().name == "tournament"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "mine", "not a run folder"),
        ("run.json", '{"by": "another tool"}', "another program's"),
        ("run.json", '{"format": "cogame-lab-run", "version": 2}', "format version 2"),
        ("run.json", '{"format": "cogame-lab-run", "version": 1}', "damaged"),
        ("run.json", "", "damaged"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(LabError, match=message), claim(tmp_path):
        pass
    assert contents(tmp_path) == {tmp_path / name: text.encode()}


@pytest.mark.parametrize("edit", [{"players": []}, {"references": {}}, {"references": {"another": 1}}])
def test_a_plan_that_contradicts_itself_is_damaged(run, edit):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"plan": manifest["plan"] | edit}))
    with pytest.raises(LabError, match="is damaged"):
        StoredRun(run).plan()


def test_a_file_is_not_taken_for_a_run(run):
    with pytest.raises(LabError, match="is a file"):
        StoredRun(run / "run.json").plan()


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LabError, match="Not a directory"), claim(tmp_path / "file"):
        pass


def test_runs_without_a_folder_each_get_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with claim(None, "../x") as first, claim(None, "../x") as second:
        assert first.path != second.path
        assert first.path.absolute().parent == second.path.absolute().parent == tmp_path / "runs"


@pytest.mark.parametrize("name", ["results.json", "match.json"])
@pytest.mark.parametrize("damage", [b"", b'{"fixture": ', b"[]", b"\xff\xfe"])
async def test_a_damaged_match_is_named_kept_and_played_again_alone(tmp_path, name, damage):
    config, run = write_config(tmp_path, {"a": "1", "b": "2", "c": "3"}), tmp_path / "run"
    whole = (await play(config, run))[-2]
    path = min(run.rglob(name))
    path.write_bytes(damage)
    _, fault, *finished, standings = StoredRun(run).summary()
    assert fault.message.startswith(f"{path} is damaged")
    assert (len(finished), sum(row.episodes for row in standings.rows)) == (2, 4)

    events = await play(config, run, game := Counting())
    assert (events[1].message, game.played, events[-2]) == (fault.message, [path.parent.name], whole)
    assert [kept.read_bytes() for kept in (run / "attempts").rglob(name)] == [damage]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("name", ["events.jsonl", "match.json", "results.json"])
async def test_a_full_disk_stops_the_run_with_its_fix_and_loses_no_other_match(tmp_path, name):
    config, run, started = write_config(tmp_path, {"a": "1", "b": "2", "c": "3"}), tmp_path / "run", []

    def fill_the_disk(event):
        if isinstance(event, StepPlayed) and event.seat == 0:
            started.append(event.match)
            if len(started) == 2:
                (run / "matches" / event.match / f"{name}.partial").symlink_to("/dev/full")

    with pytest.raises(LabError, match=r"No space left on device\. Free some space"):
        await play(config, run, listen=fill_the_disk, jobs=1)
    await play(config, run, game := Counting())
    assert (len(game.played), started[0] in game.played) == (2, False)


@pytest.mark.parametrize("damage", ["{", '{"samples": "other", "intervals": {"a": [0, 0]}, "not_apart": {}}'])
async def test_statistics_that_are_damaged_or_of_other_scores_are_worked_out_again(tmp_path, damage):
    events = await play(write_config(tmp_path, {"a": "luck"}, "rounds = 3"), tmp_path / "run")
    (tmp_path / "run" / "statistics.json").write_text(damage)
    assert list(StoredRun(tmp_path / "run").summary())[-1] == events[-2]


async def test_a_match_killed_just_before_its_results_is_played_again(run, tmp_path):
    [results] = run.rglob("results.json")
    results.rename(results.with_name("results.json.partial"))
    assert list(StoredRun(run).summary())[-1].rows[0].episodes == 0
    await play(tmp_path / "config.toml", run, game := Counting())
    assert len(game.played) == 1
