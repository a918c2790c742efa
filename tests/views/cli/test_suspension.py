"""Suspending the lab, or the whole machine, changes no score and gives no strike."""

import json
import re
import signal
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow

POLICY = """
import time
from pathlib import Path
from players.client import FunctionPolicy, main_for

def program(step, observation):
    Path("thinking").touch()
    {thinking}
    return "pass"

main_for(lambda: FunctionPolicy(program))
"""
CONFIG = """
seats = 1
rounds = 1
[rules]
max_steps = 1
step_deadline_seconds = {deadline}
[[players]]
name = "mine"
file = "mine.py"
"""
UNTIL_RESUMED = "while not Path('resumed').exists(): time.sleep(0.01)"
FOUR_WALL_SECONDS = "while time.time() < Path('thinking').stat().st_mtime + 4: time.sleep(0.01)"


def start_thinking(start_lab, thinking, deadline, *options):
    Path("mine.py").write_text(POLICY.format(thinking=thinking))
    Path("lab.toml").write_text(CONFIG.format(deadline=deadline))
    lab = start_lab("run", "lab.toml", "--out", "run", *options)
    while not Path("thinking").exists():
        assert lab.poll() is None, lab.communicate()
        time.sleep(0.01)
    return lab


def suspend(processes, seconds):
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    Path("resumed").touch()
    for process in reversed(processes):
        process.send_signal(signal.SIGCONT)


def only_seat(name):
    [finished] = Path("run").rglob("match.json")
    [seat] = json.loads(finished.with_name(name).read_text())["seats"]
    return seat


@pytest.mark.parametrize(
    ("thinking", "deadline", "whole_machine", "charged"),
    [("time.sleep(2.05)", 60, False, 2), (FOUR_WALL_SECONDS, 4.5, True, 0)],
    ids=["the lab alone", "the whole machine"],
)
def test_a_policy_is_charged_only_for_its_own_thinking(start_lab, thinking, deadline, whole_machine, charged):
    lab = start_thinking(start_lab, thinking, deadline)
    root = psutil.Process(lab.pid)
    suspend([root, *(root.children(recursive=True) if whole_machine else [])], seconds=5)
    assert lab.wait() == 0, lab.communicate()
    outcome, [step] = only_seat("match.json"), only_seat("replay.json")["steps"]
    assert (step["lab"]["think_seconds"], outcome["noop_steps"], outcome["fallback_steps"]) == (charged, 0, 0)


def test_a_match_whose_server_ran_on_meanwhile_is_played_again(start_lab):
    engine = start_lab("engine", "--port", "0", "--password", "factorio")
    port = re.search(r":(\d+)", engine.stderr.readline())[1]
    lab = start_thinking(start_lab, UNTIL_RESUMED, 60, "--world", f"127.0.0.1:{port}")
    suspend([psutil.Process(lab.pid)], seconds=3.5)
    _, progress = lab.communicate()
    assert (lab.returncode, "while the server ran on" in progress) == (0, True)
    assert only_seat("replay.json")["steps"][0]["lab"]["think_seconds"] == 0
