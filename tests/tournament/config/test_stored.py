import shutil

import pytest

from lab.games.registry import AllGames
from tournament.config.file import load_config
from tournament.config.stored import dump_config
from tournament.config.validation import build_config
from tournament.errors import LabError


@pytest.fixture(params=["says where it was written", "of the first release"])
def run(request, tmp_path):
    run = tmp_path / "v1/runs/a"
    run.mkdir(parents=True)
    (tmp_path / "v1/mine.py").touch()
    players = [{"name": "a", "file": "mine.py"}, {"name": "b", "module": "mine"}]
    config = build_config({"players": players}, tmp_path / "v1", AllGames())
    (run / "run.json").write_text("{}")
    (run / "config.toml").write_text(dump_config(config, run if request.param.startswith("says") else None))
    return run


def project_of(run):
    a, b = load_config(run / "config.toml", AllGames()).players
    assert a.file.parent == a.cwd == b.cwd
    return a.cwd


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
@pytest.mark.parametrize("place", ["v2", "deeper/down/v1"])
def test_a_run_follows_its_project(run, tmp_path, carry, place):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    carry(tmp_path / "v1", tmp_path / place)
    assert project_of(tmp_path / place / "runs/a") == tmp_path / place


@pytest.mark.parametrize("place", ["v1/runs/a", "v1/runs/b", "v1/kept", "backup/runs/a"])
def test_a_run_that_moves_alone_keeps_its_project(run, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    assert project_of(run.rename(tmp_path / place)) == tmp_path / "v1"


def test_secrets_in_commands_and_a_games_config_are_not_stored(tmp_path):
    game = {"command": ["sh"], "config": {"judge": {"api_key": "opensesame"}, "map": "island"}}
    players = [{"name": "a", "command": ["sh", "--api-key", "opensesame", "--plan", "smelting"]}]
    text = dump_config(build_config({"game": game, "players": players}, tmp_path, AllGames()))
    assert "opensesame" not in text and "smelting" in text and "island" in text
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(LabError, match=r"players\.a\.command: run folders keep no secrets\. Use the original"):
        load_config(tmp_path / "config.toml", AllGames())
