import os

import pytest

from lab.api import Lab
from lab.tools.replay_files import only_replay_file, replay_files
from lab.views.cli.commands import dispatch


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    """In a run folder that also holds a match of an earlier plan."""
    run = tmp_path_factory.mktemp("run")
    with Lab() as lab:
        lab.play("burner", steps=1, out=run)
        return lab.play("idle", steps=1, out=run).folder


def test_a_run_stands_for_the_matches_of_its_present_plan(match):
    run, replay = match.parents[1], match / "replay.json"
    assert len(list(run.glob("matches/*/replay.json"))) == 2
    for path in (run, run / "replay.json", match, replay):
        assert replay_files(path) == [(match.name, replay)]
        assert only_replay_file(path).read_bytes() == replay.read_bytes()


def test_a_fit_takes_the_same_replays(match, tmp_path, capsys):
    assert dispatch(["verify", str(match.parents[1]), "--fit", str(tmp_path / "fitted.toml")]) == 2
    assert f"{match / 'replay.json'} has no real server's times" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["downloaded", "league.json"])
def test_a_file_of_any_name_stands_for_itself_even_in_a_runs_folder(match, name):
    (file := match.parents[1] / name).write_text("{}")
    assert replay_files(file) == [("", file)]
    assert only_replay_file(file) == file


def test_a_pipe_stands_for_itself(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert only_replay_file(pipe) == pipe
