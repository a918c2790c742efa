"""A round robin with the baselines and `engineer`: fresh, on an empty cache, and after an edit to one policy."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from scripts.benchmarks.episodes import gather_policies
from scripts.benchmarks.timing import processor_seconds

ROOT = Path(__file__).parents[2]
ROUND_ROBIN = ("run", "my_player.py", "engineer_player.py")


def timed(what: str, folder: Path, *arguments: str, python: Path = Path(sys.executable)) -> float:
    """Runs a command cold, into a new run folder, with the cache that is in `folder`."""
    variables = os.environ | {"LAB_CACHE_DIR": str(folder / "cache"), "LAB_CACHE_MB": ""}
    command = [str(python), "-P", "-m", "lab", *arguments]
    start, used = time.perf_counter(), processor_seconds()
    said = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=True).stderr
    seconds, used = time.perf_counter() - start, processor_seconds() - used
    reuse = "".join(f" {line}" for line in said.splitlines() if line.startswith("Reused"))
    print(f"{seconds:6.2f} s ({used:5.1f} s of processor)  {what}.{reuse}", flush=True)
    return seconds


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser("scripts/benchmark reuse", description=__doc__)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="also time this checkout, by its own .venv")
    against = parser.parse_args(arguments).against
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        gather_policies(against or ROOT, folder)
        policy = Path(shutil.copy(ROOT / "configs/my_player.py", folder))
        alone = min(timed("my_player.py alone, fresh", folder, "match", policy.name, "--fresh") for _ in range(3))
        fresh = timed("the round robin, fresh", folder, *ROUND_ROBIN, "--fresh")
        empty = timed("the round robin, on an empty cache", folder, *ROUND_ROBIN)
        policy.write_text(policy.read_text().replace("move_to(corner)", "move_to(corner)\nprint(corner)"))
        edited = timed("the round robin, after an edit to my_player.py's first program", folder, *ROUND_ROBIN)
        timed("engineer alone, fresh", folder, "match", "engineer_player.py", "--fresh")
        timed("engineer alone, after that", folder, "match", "engineer_player.py")
        print(f"On an empty cache it is {fresh / empty:.2f} times as fast as fresh.")
        print(f"After the edit it takes {edited / alone:.2f} times as long as my_player.py alone.")
        if against:
            python = against.absolute() / ".venv/bin/python"
            theirs = timed(f"the round robin in {against}", folder, *ROUND_ROBIN, python=python)
            print(f"On an empty cache it is {theirs / empty:.2f} times as fast as that.")
