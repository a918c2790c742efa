"""Short real matches, on the path that authors use."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from players.engineer_player import EngineerPolicy


def play(folder, task, steps, seed):
    flags = ["--task", task, "--steps", str(steps), "--seed", str(seed), "--out", str(folder)]
    lab = Path(sys.executable).with_name("lab")
    subprocess.run([lab, "match", "players.engineer_player", *flags], check=True, capture_output=True)
    results = json.loads((folder / "results.json").read_text())
    assert results["error_steps"] == results["noop_steps"] == [0]
    [seat] = json.loads((folder / "replay.json").read_text())["seats"]
    assert [warning for step in seat["steps"] for warning in step["lab"]["warnings"]] == []
    return results["scores"][0]


@pytest.mark.parametrize(
    ("task", "quota", "seed"), [("electronic_circuit_throughput", 16, 1), ("sufuric_acid_throughput", 250, 2)]
)
def test_it_meets_the_quota_after_fourteen_minutes_unattended(tmp_path, task, quota, seed):
    assert play(tmp_path, task, steps=4, seed=seed) >= quota


def test_it_passes_a_quarter_million_in_five_steps_of_open_play(tmp_path):
    assert play(tmp_path, "open_play", steps=5, seed=3) >= 250_000


def test_a_program_that_did_not_run_is_sent_again():
    policy = EngineerPolicy()
    episode = {"game_speed": 10, "program_timeout_seconds": 45, "max_steps": 30}
    goal = "Create an automatic stone wall factory that produces 16 stone wall per 60 ingame seconds."
    policy.on_welcome({"episode": episode, "task": {"goal_description": goal}})
    first = policy.program(0, {"last_program": None})
    assert "'stone-wall'" in first
    assert policy.program(1, {"last_program": None}) == first
    assert policy.program(2, {"last_program": {"code": "pass"}}) == first
