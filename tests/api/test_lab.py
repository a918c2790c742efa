import subprocess
import sys

import pytest
from msgspec.structs import replace

from lab.api import Lab, LabError, open_run
from tournament.events import StepPlayed


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


def test_a_match_has_its_scores_steps_and_files(lab, tmp_path):
    events = []
    match = lab.play("burner", "idle", steps=2, seed=3, out=tmp_path, on_event=events.append)
    burner, idle = match.seats
    assert match.scores == match.results["scores"] == [burner.score, idle.score]
    assert (match.names, match.seed, match.replay["names"]) == (["burner", "idle"], 3, ["burner", "idle"])
    assert burner.score > idle.score == 0
    live = [event for event in events if isinstance(event, StepPlayed) and event.seat == 0]
    assert all(event.scene for event in live)
    assert burner.steps == [replace(event, scene="") for event in live]
    assert burner.log.is_file()


async def test_a_run_can_be_played_inside_an_event_loop_and_read_again(lab, tmp_path):
    players = 'players = [{ name = "a", baseline = "idle" }]\nexpect = [{ player = "a", min_score = 1 }]'
    (tmp_path / "config.toml").write_text(f"rules.max_steps = 1\n{players}")
    run = lab.run(tmp_path / "config.toml", rounds=2, variant="solo", out=tmp_path / "run")
    assert (run["a"].episodes, run.faults, run.unmet) == (2, [], ("a should reach 1, but its mean is 0.",))
    assert open_run(run.folder).standings == run.standings
    with pytest.raises(KeyError, match="Choose from: a"):
        run["b"]


def test_two_policies_of_one_name_are_compared_as_new_and_old(lab, tmp_path):
    found = lab.compare("idle", "idle", steps=1, max_pairs=1, out=tmp_path)
    assert (found.verdict, found.new, found.old, found.ties) == ("same", "new idle", "old idle", 1)


def test_bad_input_is_a_lab_error_and_writes_nothing(lab, tmp_path):
    with pytest.raises(LabError, match="Did you mean 'burner'"):
        lab.play("burnr", out=tmp_path / "out")
    with pytest.raises(LabError, match="jobs"):
        lab.run(jobs=-1, out=tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_closed_lab_says_so():
    (lab := Lab()).close()
    with pytest.raises(LabError, match="closed"):
        lab.play("idle")


def test_a_script_beside_an_authors_own_players_package_can_play(tmp_path):
    (tmp_path / "players").mkdir()
    (tmp_path / "players/__init__.py").write_text("raise ImportError('the lab imported the wrong players')")
    script = "from lab.api import Lab\nwith Lab() as lab: print(lab.play('idle', steps=1).scores)"
    (tmp_path / "play.py").write_text(script)
    assert subprocess.check_output([sys.executable, "play.py"], cwd=tmp_path, text=True) == "[0.0]\n"
