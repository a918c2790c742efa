"""Times each call of `lab.api`, in the folder of `inputs`.

It imports nothing else of the lab's, so that the Python of any checkout can run it.
"""

import pickle
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import psutil

from lab.api import Lab, World, open_run

LEAST_SECONDS = 0.5  # for which a quick call is repeated, since the system counts processor time in hundredths


def processor_seconds() -> float:
    """Of this process and of each that it started, with their children that have ended."""
    seconds = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def timed(what: str, call: Callable[[], object], *, once: bool = False) -> None:
    used, start, calls = processor_seconds(), time.perf_counter(), 0
    while not calls or not (once or time.perf_counter() - start > LEAST_SECONDS):
        call()
        calls += 1
    seconds = time.perf_counter() - start
    print(f"{(processor_seconds() - used) / calls:6.3f} ({seconds / calls:6.3f})  {what}", flush=True)


def sleeper(step: int, observation: object) -> str:
    return "sleep(1)"


def matches(lab: Lab, scratch: Path) -> None:
    folders = (scratch / str(number) for number in count())
    for policy in ("my_bot.py", "many/bot.py"):
        timed(f"lab.play({policy})", partial(lab.play, policy, out=next(folders)), once=True)
    timed("lab.play(a function)", lambda: lab.play(sleeper, out=next(folders)), once=True)
    timed("lab.run(my_bot.toml)", lambda: lab.run("my_bot.toml", out=next(folders)), once=True)
    timed("lab.compare", lambda: lab.compare("my_bot.py:smelters=5", "my_bot.py", out=next(folders)), once=True)


def stored() -> None:
    for folder in ("small-run", "long-run"):
        timed(f"open_run({folder})", partial(open_run, folder))
    for folder in ("small-match", "engineer-match"):
        [match] = open_run(folder).matches
        for name in ("seats", "results", "replay"):
            timed(f"match.{name}, of {folder}", partial(getattr, match, name))


def in_hand(world: World, title: str, scratch: Path) -> None:
    def run_on_fork() -> None:
        with world.fork() as fork:
            fork.run("pass")

    chests = ([("wooden-chest", (number + 0.5, -200.5), "UP")] for number in count())
    calls: dict[str, Callable[[], object]] = {
        "world.run": lambda: world.run("pass"),
        "world.fork().run": run_on_fork,
        "world.run, then undo": lambda: (world.run("pass"), world.undo()),
        "world.try_all of 20": lambda: world.try_all(["pass"] * 20),
        "world.observation": lambda: world.observation,
        "world.welcome": lambda: world.welcome,
        "world.steps": lambda: world.steps,
        "world.final_score": world.final_score,
        "world.save_policy": lambda: world.save_policy(scratch / "saved.py", replace=True),
        "pickle.dumps(world)": lambda: pickle.dumps(world),
        "world.place": lambda: world.place(next(chests)),
        "world.give": lambda: world.give("coal", 1),
        "world.advance(60)": lambda: world.advance(60),
        "world.why": lambda: str(world.why()),
        "world.map": lambda: str(world.map()),
        "world.blueprint": world.blueprint,
    }
    for what, call in calls.items():
        timed(f"{what}, {title}", call)


def worlds(lab: Lab, scratch: Path) -> None:
    timed("lab.world()", lambda: lab.world().close())
    timed("lab.world(small-match)", lambda: lab.world("small-match").close())
    timed("lab.world(engineer-match)", lambda: lab.world("engineer-match").close())
    with lab.world() as world:
        in_hand(world, "on an empty world", scratch)
    with lab.world("engineer-match") as world:
        in_hand(world, "on engineer's", scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        stored()
        with Lab(fresh=True) as lab:
            timed("Lab(), and its first world", lambda: lab.world().close(), once=True)
            matches(lab, Path(scratch))
        with Lab() as lab:
            lab.world("engineer-match").close()  # plays it, unless the cache has it
            worlds(lab, Path(scratch))
