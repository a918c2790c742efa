"""Each command, cold, and each call of the API, on a small and a large input."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.app import app
from scripts.benchmarks.inputs import make_inputs
from scripts.benchmarks.timing import processor_seconds

HERE = Path(__file__).parent
SCRATCH = "scratch"  # a folder that is emptied before each command
CALLS = "calls of the API"


class Checkout(NamedTuple):
    python: Path
    folder: Path  # has its inputs and its cache

    @property
    def lab(self) -> list[str]:
        return [str(self.python), "-P", "-m", "lab"]

    def use_cache(self, name: str = "cache") -> None:
        os.environ.update(LAB_CACHE_DIR=str(self.folder / name), LAB_CACHE_MB="")


def to_its_end(checkout: Checkout, words: list[str]) -> None:
    nothing = subprocess.DEVNULL
    ended = subprocess.run(
        [*checkout.lab, *words], cwd=checkout.folder, stdin=nothing, stdout=nothing, stderr=subprocess.PIPE, text=True
    )
    if ended.returncode not in (0, 1) or re.search("(?m)^Traceback", ended.stderr):  # 1 is a verdict, or a crash
        sys.exit(ended.stderr)


def on_an_empty_cache(checkout: Checkout, words: list[str]) -> None:
    checkout.use_cache(f"{SCRATCH}/cache")
    to_its_end(checkout, words)


def until_it_serves(checkout: Checkout, words: list[str]) -> None:
    """A word after `serve` is the match whose replay it is to serve."""
    variables = os.environ | {"COGAME_PORT": "0"}
    if words[0] == "serve":
        words, variables["COGAME_LOAD_REPLAY_URI"] = words[:1], f"{words[1]}/replay.json"
    command = [*checkout.lab, *words]
    with subprocess.Popen(command, cwd=checkout.folder, env=variables, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        said = server.stderr.readline()
        server.terminate()  # A job in the background ignores Ctrl-C.
    if "Ctrl-C" not in said:
        sys.exit(said)


def until_it_shows(checkout: Checkout, words: list[str]) -> None:
    with app(checkout.folder, *words[1:], lab=checkout.lab) as terminal:
        terminal.seconds_until("Standings")


def through_30_steps(checkout: Checkout, words: list[str]) -> None:
    with app(checkout.folder, *words[1:], lab=checkout.lab) as terminal:
        terminal.seconds_until("Standings")
        terminal.seconds_until("Step 29 of", "3}")
        terminal.seconds_until("Stalled", "4")
        for step in range(28, -1, -1):
            terminal.seconds_until(f"step {step} ", "[")


class Case(NamedTuple):
    command: str
    run: Callable[[Checkout, list[str]], None] = to_its_end

    def __str__(self) -> str:
        return f"lab {self.command}".strip() + f", {self.run.__name__.replace('_', ' ')}" * (self.run is not to_its_end)


def cases(command: str, *inputs: str, run: Callable[[Checkout, list[str]], None] = to_its_end) -> list[Case]:
    return [Case(command.format(each), run) for each in inputs or [""]]


MATCHES, RUNS = ("small-match", "engineer-match"), ("small-run", "long-run")
POLICIES = "my_bot.py", "many/bot.py"
CASES = [
    *cases("{}", "--help", "doctor", "cache"),
    *cases(f"new {SCRATCH}/bot{{}}", "", " --from engineer"),
    *cases("docs {}", "move_to", "prices", "--search fuel"),
    *cases("match {}", *POLICIES, "engineer", run=on_an_empty_cache),
    *cases("match {}", "my_bot.py", "engineer"),  # whose steps are all in the cache
    *cases("check {}", *POLICIES, run=on_an_empty_cache),
    *cases(f"pack {{}} --context {SCRATCH}/context", *POLICIES, run=on_an_empty_cache),
    *cases("compare {}", "my_bot.py:smelters=5 my_bot.py", "many/bot.py:rest=9 many/bot.py", run=on_an_empty_cache),
    *cases("compare {}", "my_engineer.py:open_play_machines=170 engineer --max-pairs 1", run=on_an_empty_cache),
    *cases("tune {}", "my_bot.py --trials 6", run=on_an_empty_cache),
    *cases("run {}", "my_bot.toml", "long.toml", run=on_an_empty_cache),
    *cases("run {}", *RUNS),  # which have nothing left to play
    *cases("standings {}", *RUNS),
    *cases("why {}", *MATCHES, "long-run"),
    *cases(f"report {{}} --out {SCRATCH}/report.html", *MATCHES, "long-run"),
    *cases("export {}", *MATCHES, "long-run"),
    *cases("export {} --format policy", *MATCHES),
    *cases("export {} --format blueprint", *MATCHES),
    *cases("verify {}", *(f"{match}/replay.json" for match in MATCHES)),
    *cases("tui {}", "", *MATCHES, "long-run", run=until_it_shows),
    *cases("tui {}", *MATCHES, run=through_30_steps),
    *cases(f"mcp --out {SCRATCH}/run"),
    *cases("serve {}", *MATCHES, run=until_it_serves),
    *cases("engine --port 0", run=until_it_serves),
]


def timed(case: Case, checkout: Checkout) -> tuple[float, float]:
    """Its processor seconds, and those on the clock."""
    words = case.command.split()
    checkout.use_cache()
    make_inputs(words, checkout.folder, checkout.lab)
    if words[0] in ("match", "run", "export") and case.run is to_its_end:
        to_its_end(checkout, words)  # Kept inputs and steps may be those of other code, and would be played again.
    shutil.rmtree(checkout.folder / SCRATCH, ignore_errors=True)
    (checkout.folder / SCRATCH).mkdir()
    start, used = time.perf_counter(), processor_seconds()
    case.run(checkout, words)
    return processor_seconds() - used, time.perf_counter() - start


def time_calls(checkout: Checkout) -> None:
    checkout.use_cache()
    make_inputs([*POLICIES, *MATCHES, *RUNS], checkout.folder, checkout.lab)
    subprocess.run([checkout.python, "-P", HERE / "calls.py"], cwd=checkout.folder, check=True)


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser("scripts/benchmark commands", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help=f"only lines that match, such as 'why' or '{CALLS}'")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="also time this checkout, by its own .venv")
    parser.add_argument("--inputs", type=Path, metavar="FOLDER", help="keep the inputs here, for the next time")
    parser.add_argument("--repeats", type=int, default=1, help="how often to run each; the quickest is shown")
    options = parser.parse_args(arguments)
    with nullcontext(options.inputs) if options.inputs else tempfile.TemporaryDirectory() as name:
        checkouts = [Checkout(Path(sys.executable), Path(name, "this").absolute())]
        if options.against:
            checkouts.append(Checkout(options.against.absolute() / ".venv/bin/python", Path(name, "other").absolute()))
        for checkout in checkouts:
            checkout.folder.mkdir(parents=True, exist_ok=True)
        print("Processor seconds, and in brackets those on the clock" + ": here, then there" * bool(options.against))
        for case in (case for case in CASES if re.search(options.pattern, str(case))):
            # The checkouts take turns, so that a change in the machine's load falls on both.
            rounds = [[timed(case, checkout) for checkout in checkouts] for _ in range(options.repeats)]
            print(*("{:6.2f} ({:6.2f})".format(*min(runs)) for runs in zip(*rounds, strict=True)), "", case, flush=True)
        for checkout in checkouts if re.search(options.pattern, CALLS) else ():
            print(f"The {CALLS} in {checkout.python}", flush=True)
            time_calls(checkout)
