"""What saved worlds cost in an episode, and what they spare after a late edit and when a step is opened."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scripts.benchmarks.reuse import ROOT
from scripts.benchmarks.timing import processor_seconds

POLICY = """
from {module} import {name} as Stock
from players.client import main_for

class Policy(Stock):
    def program(self, step, observation):
        return {first!r} * (step == 0) + {edit!r} * (step == 28) + super().program(step, observation)

main_for(Policy)
"""
OPEN = "from lab.api import Lab\nwith Lab() as lab:\n    lab.world('stored', step={})"
ENGINEER = "players.engineer_player", "EngineerPolicy"
TOURING = "scripts.benchmarks.touring_player", "TouringPolicy"
ITERATOR = "kept = iter([1, 2])\n"  # after which no variables can be copied
CASES = {
    "engineer": (*ENGINEER, ""),
    "touring": (*TOURING, ""),
    "engineer, with an iterator": (*ENGINEER, ITERATOR),
    "touring, with an iterator": (*TOURING, ITERATOR),
}


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """Wall and processor seconds of a cold Python, with the cache that is in `folder`."""
    variables = os.environ | {"LAB_CACHE_DIR": str(folder / "cache"), "LAB_CACHE_MB": "", "PYTHONPATH": str(ROOT)}
    start, used = time.perf_counter(), processor_seconds()
    subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, check=True)
    return time.perf_counter() - start, processor_seconds() - used


def steps_in(run: Path) -> list[object]:
    return [step | {"wall_ms": 0} for step in json.loads((run / "replay.json").read_bytes())["seats"][0]["steps"]]


def measure(folder: Path, module: str, name: str, first: str) -> None:
    def match(edit: str, out: str, *flags: str) -> tuple[float, float]:
        (folder / "bot.py").write_text(POLICY.format(module=module, name=name, first=first, edit=edit))
        return timed(folder, "-m", "lab", "match", "bot.py", "--clock", "paused", "--out", out, *flags)

    times = {
        "fresh": match("print(1)\n", "fresh", "--fresh"),
        "on an empty cache": match("", "stored"),
        "opening step 29": timed(folder, "-c", OPEN.format(29)),
        "opening the world after it": timed(folder, "-c", OPEN.format(30)),
        "after an edit to step 28": match("print(1)\n", "edited"),
    }
    for what, (wall, processor) in times.items():
        shares = wall / times["fresh"][0], processor / times["fresh"][1]
        print(f"  {wall:5.1f} s ({shares[0]:4.0%}), {processor:5.1f} s of processor ({shares[1]:4.0%})  {what}")
    saves = [file.stat().st_size for file in folder.glob("cache/steps/*.save")]
    is_same = steps_in(folder / "edited") == steps_in(folder / "fresh")
    print(f"  {len(saves)} saves of {sum(saves) / 1e6:.1f} MB. Edited and fresh are equal: {is_same}.", flush=True)


def main() -> None:
    for title, case in CASES.items():
        print(title)
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), *case)
