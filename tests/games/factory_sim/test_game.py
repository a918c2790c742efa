"""The tasks wherever a task can be named."""

import json
import os
import subprocess
import sys

import pytest
from evolve.seeds.builder import SOURCE as THE_PACKAGES_OWN

from lab.api import open_run
from lab.games.factory_sim import BELT, LINE
from lab.games.registry import AllGames
from lab.replay.reader import read_replay
from tournament.config.file import load_config
from tournament.config.validation import build_config
from tournament.errors import ConfigError
from tournament.play.runner import run_tournament
from tournament.run_folder.writer import claim

BUILDER, IDLE = {"baseline": "builder"}, {"baseline": "idle"}


def resolved(tmp_path, player=BUILDER, **settings):
    return build_config({"tasks": [LINE], "players": [{"name": "p", **player}], **settings}, tmp_path, AllGames())


def test_all_players_get_the_same_scenes_and_each_scene_counts_once(run):
    played = run(BUILDER, IDLE, format="round-robin", tasks=[LINE, BELT], rounds=2, seed=5)
    assert [(row.name, row.mean, row.seeds, row.wins) for row in played.standings] == [("p0", 1, 2, 4), ("p1", 0, 2, 0)]
    for match in played.matches:
        ([one], [other]), replay = match.results["metrics"], match.replay
        assert (one["scene"], one["family"]) == (other["scene"], other["family"]) == (match.seed, one["family"])
        for seat, stored in zip(match.seats, read_replay(match.folder / "replay.json").seats, strict=True):
            assert [(step.code, step.output) for step in seat.steps] == [(s.code, s.output) for s in stored.steps]
            assert len(seat.steps) == match.results["metrics"][match.names.index(seat.name)][0]["tool_calls"]
        built = replay["seats"][match.names.index("p0")]["steps"][-1]
        ore = {(x, y) for name, x, y, _ in replay["map"]["resources"] if name == "iron-ore"}
        drills = {(x, y) for name, x, y, *_ in built["entities"] if name == "burner-mining-drill"}
        assert drills and drills <= ore
        assert (len(built["belts"]) > 15) == (match.task == BELT)


def test_compare_tells_the_builder_from_idle(factory_lab, tmp_path):
    assert factory_lab.compare("builder", "idle", task=LINE, split="val", out=tmp_path).verdict == "better"


def test_lab_match_plays_one_scene_of_a_program_against_the_baseline(tmp_path):
    (tmp_path / "mine.py").write_text(THE_PACKAGES_OWN)
    arguments = f"match mine.py Builder --task {LINE} --split val --out m --show all"
    command = [sys.executable, "-m", "lab", *arguments.split()]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "world.place(" in shown
    assert "finish()" in shown
    assert json.loads((tmp_path / "m" / "results.json").read_text())["scores"] == [1, 1]


def test_defaults_and_spellings(tmp_path):
    config = resolved(tmp_path, tasks=["Belt_Smelting"], rules={"decision_budget": {"BELT_SMELTING": 900}})
    assert (config.tasks, config.rounds, config.world) == ((BELT,), 64, "factory-sim")
    assert (config.rules["split"], config.rules["decision_budget"]) == ("train", {LINE: 600, BELT: 900})
    assert AllGames().pick(config).resolve(config) == config
    holdout = resolved(tmp_path, rules={"split": "Holdout"})
    assert "holdout" in AllGames().pick(holdout).notices(holdout)[0]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"tasks": ["belt_smelt"]}, "Did you mean 'belt_smelting'"),
        ({"tasks": [LINE, "open_play"]}, "two configs"),
        ({"world": "docker"}, "only on factory-sim"),
        ({"clock": "league"}, "always waits"),
        ({"seed": 99_990}, "train ends at 99,999"),
        ({"rules": {"split": "test"}}, "Choose from: train, val, holdout"),
        ({"rules": {"game_note": True}}, "Did you mean 'game_notes'"),
        ({"rules": {"decision_budget": "many"}}, "valid integer"),
        ({"player": {"baseline": "burner"}}, "Did you mean 'builder'"),
        ({"player": {"command": ["python"]}}, "lab mcp"),
        ({"player": {"prompt": "Go.", "provider": "anthropic", "env": {"ANTHROPIC_API_KEY": "k"}}}, "Responses API"),
    ],
)
def test_bad_settings_are_explained(tmp_path, settings, told):
    with pytest.raises(ConfigError, match=told):
        resolved(tmp_path, **settings)


def write_config(folder):
    (folder / "mine.py").write_text(THE_PACKAGES_OWN)
    players = '[{ name = "mine", file = "mine.py" }, { name = "idle", baseline = "idle" }]'
    expect = '[{ player = "mine", beats = "idle" }]'
    (folder / "tools.toml").write_text(f'tasks = ["{LINE}"]\nrounds = 2\nplayers = {players}\nexpect = {expect}')
    return folder / "tools.toml"


def test_a_config_is_a_file_of_tests_for_pytest(tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "cogame_factorio_lab", write_config(tmp_path)]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    shown = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout
    assert "2 passed" in shown


async def test_a_dask_worker_plays_a_program_that_travelled_to_it(tmp_path):
    distributed = pytest.importorskip("distributed")
    from tournament.cluster.client import Cluster

    config = load_config(write_config(tmp_path), AllGames())
    async with (
        distributed.Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0", dashboard=False) as scheduler,
        distributed.Worker(scheduler.address, local_directory=tmp_path / "worker", dashboard=False),
        Cluster(AllGames(), scheduler.address) as cluster,
    ):
        with claim(tmp_path / "run") as folder:
            await run_tournament(config, cluster, folder, lambda event: None)
    assert [(row.name, row.mean) for row in open_run(folder.path).standings] == [("mine", 1), ("idle", 0)]
