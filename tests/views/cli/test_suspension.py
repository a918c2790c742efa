"""Suspending the lab, or the whole machine, changes no score and gives no strike."""

import json
import signal
import time
from pathlib import Path

import psutil
import pytest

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
# This one has 2 s before its harness answers for it. It is done once the test has resumed it.
UNTIL_RESUMED = "while not Path('resumed').exists(): time.sleep(0.01)"


@pytest.mark.parametrize(
    ("thinking", "deadline", "whole_machine", "charged"),
    [("time.sleep(2.05)", 60, False, 2), (UNTIL_RESUMED, 4.5, True, 0)],
)
def test_a_policy_is_charged_only_for_its_own_thinking(start_lab, thinking, deadline, whole_machine, charged):
    Path("mine.py").write_text(POLICY.format(thinking=thinking))
    Path("lab.toml").write_text(CONFIG.format(deadline=deadline))
    lab = start_lab("run", "lab.toml", "--out", "run")
    while not Path("thinking").exists():
        assert lab.poll() is None, lab.communicate()
        time.sleep(0.01)

    root = psutil.Process(lab.pid)
    stopped = [root, *(root.children(recursive=True) if whole_machine else [])]
    for process in stopped:
        process.send_signal(signal.SIGSTOP)
    time.sleep(5)
    Path("resumed").touch()
    for process in reversed(stopped):
        process.send_signal(signal.SIGCONT)

    assert lab.wait() == 0
    [folder] = [path.parent for path in Path("run").rglob("replay.json")]
    [step] = json.loads((folder / "replay.json").read_text())["seats"][0]["steps"]
    [seat] = json.loads((folder / "match.json").read_text())["seats"]
    assert (step["lab"]["think_seconds"], seat["noop_steps"], seat["fallback_steps"]) == (charged, 0, 0)
