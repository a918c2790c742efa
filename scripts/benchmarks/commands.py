"""Each command, cold, on a small and a large input; and stock FLE on the same programs."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.benchmarks.timing import LAB, seconds_of

EXAMPLE = Path(__file__).parents[2] / "configs" / "my_player.py"
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
STOCK_STEPS = 4  # a whole episode would take minutes

STOCK_FLE = """
import json, sys, time
from fle.env import FactorioInstance
from fle.eval.tasks.throughput_task import LAB_PLAY_POPULATED_STARTING_INVENTORY as INVENTORY

instance = FactorioInstance(tcp_port=int(sys.argv[1]), inventory=INVENTORY)
start = time.perf_counter()
for code in json.load(sys.stdin):
    instance.eval(code)
    instance.namespace.get_entities()
print(time.perf_counter() - start)
"""


def commands(folder: Path) -> None:
    def timed(what: str, *arguments: str | Path, repeats: int = 1, program: list[str] = LAB) -> None:
        seconds = min(seconds_of(*arguments, program=program, cwd=folder) for _ in range(repeats))
        print(f"{seconds:6.2f} s  {what}", flush=True)

    timed("lab --help", "--help", repeats=3)
    timed("lab match burner", "match", "burner", "--out", "burner", repeats=3)
    timed("lab match configs/my_player.py", "match", EXAMPLE, "--out", "example")
    timed("lab match engineer", "match", "engineer", "--out", "engineer")
    timed("lab match engineer --task plastic_bar_throughput", "match", "engineer", "--task", "plastic_bar_throughput")
    timed("lab run (idle, handcraft and burner)", "run", repeats=2)
    timed("lab compare handcraft idle", "compare", "handcraft", "idle")
    seconds_of("new", "my_bot", cwd=folder)
    timed("pytest, on what lab new writes", program=PYTEST)
    for run in ("burner", "engineer"):
        timed(f"lab verify, on the {run} match", "verify", run)
        timed(f"lab report, on the {run} match", "report", run)


def stock_fle(folder: Path) -> None:
    """Also a check of the simulated clock, from which every other pace here is worked out."""
    seconds_of("match", "burner", "--steps", str(STOCK_STEPS), "--out", "short", cwd=folder)
    replay = json.loads((folder / "short" / "replay.json").read_bytes())
    (seat,) = replay["seats"]
    programs = json.dumps([step["code"] for step in seat["steps"]])
    with subprocess.Popen([*LAB, "engine", "--port", "0"], stderr=subprocess.PIPE, text=True) as engine:
        try:
            assert engine.stderr
            (port,) = re.findall(r":(\d+)", engine.stderr.readline())
            command = [sys.executable, "-c", STOCK_FLE, port]
            printed = subprocess.run(command, input=programs, capture_output=True, text=True, check=True).stdout
        finally:
            engine.terminate()
    stock, ours = float(printed.split()[-1]), replay["result"]["wall_clock_seconds"]
    print(
        f"The burner's first {STOCK_STEPS} steps: {stock:.1f} s for stock FLE on lab engine at speed 10,"
        f" {seat['lab']['league_seconds']:.1f} s by the simulated clock, {ours:.2f} s in the lab"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
        stock_fle(Path(folder))
