"""The factory-sim tasks: whole tournaments through `lab run`, and what the tool layer adds to a call."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from lab.games.factory_sim import BELT, LINE, require
from tournament.errors import LabError

SCENES = 64
REPEATS = 3


def tournament_seconds(task: str) -> float:
    """Processor time from the command's start to its standings, with every match stored."""
    with tempfile.TemporaryDirectory() as folder:
        config = f'tasks = ["{task}"]\nrounds = {SCENES}\n[[players]]\nname = "builder"\nbaseline = "builder"\n'
        Path(folder, "config.toml").write_text(config)
        start = os.times()
        subprocess.run([sys.executable, "-m", "lab", "run", "config.toml"], cwd=folder, capture_output=True, check=True)
        end = os.times()
        return end.children_user + end.children_system - start.children_user - start.children_system


def added_milliseconds(task: str, scene_number: int) -> float:
    """A tool call's mean cost in one of the builder's rollouts, less that of the same calls on a bare `World`.

    What is left is checking the call, the reply and the replay's snapshot. `finish` is all simulation, and left out.
    """
    from lab.games.factory_sim.builder import play_builder
    from lab.games.factory_sim.rollout import Rollout
    from lab.games.factory_sim.rules import SimRules
    from lab.games.factory_sim.simulator import sample_scene

    traced, through_tools, bare = (Rollout(sample_scene(task, "train", scene_number), SimRules()) for _ in range(3))
    traced.simulation.world = world = _Traced(traced.simulation.world)
    tool_calls = []

    def call(name: str, arguments: dict[str, Any]) -> str:
        if name == "finish":
            return ""
        tool_calls.append((name, arguments))
        return traced.call(name, arguments).output

    play_builder(task, call)
    start = time.thread_time()
    for name, arguments in tool_calls:
        through_tools.call(name, arguments)
    middle = time.thread_time()
    for name, given in world.calls:
        getattr(bare.simulation.world, name)(*given)
    return 1000 * ((middle - start) - (time.thread_time() - middle)) / len(tool_calls)


class _Traced:
    """Wraps a `World`, and records the calls that it gets."""

    def __init__(self, world: Any) -> None:
        self._world = world
        self.calls: list[tuple[str, tuple[Any, ...]]] = []

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._world, name)

        def noted(*given: Any) -> Any:
            self.calls.append((name, given))
            return member(*given)

        return noted if callable(member) else member


def main() -> None:
    try:
        require("fsim")
    except LabError as error:
        print(f"Skipped. {error}")
        return
    for task in (LINE, BELT):
        seconds = median(tournament_seconds(task) for _ in range(REPEATS if task == LINE else 1))
        added = median(added_milliseconds(task, number) for number in range(16))
        print(f"{task:>23}: {SCENES} scenes in {seconds:.2f} processor seconds; the lab adds {added:.3f} ms to a call")
