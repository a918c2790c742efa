"""Stock FLE on the burner's programs. It also checks the simulated clock, from which every pace is worked out."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.benchmarks.timing import LAB, seconds_of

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


def stock_fle(folder: Path) -> None:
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
        stock_fle(Path(folder))
