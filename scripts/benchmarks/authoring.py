"""The reference, completion, sending a function, and a match of waits."""

import json
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from lab.tools.reference import search
from lab.tools.reference.completion import complete
from players.client import as_program
from scripts.benchmarks.timing import seconds_of

WAITER = """
import my_bot
from players.client import main_for

class Waiter(my_bot.MyBotPolicy):
    def program(self, step, observation):
        self.wait(55)
        return super().program(step, observation)

main_for(Waiter)
"""


def _first_and_later(what: str, work: Callable[[], object]) -> None:
    first, *later = timeit.repeat(work, number=1, repeat=6)
    print(f"{first * 1000:6.0f} ms  {what}, the first time; then {min(later) * 1000:.1f} ms", flush=True)


def main() -> None:
    for name in ("move_to", "iron-plate", "prices", "map"):
        print(f"{min(seconds_of('docs', name) for _ in range(3)):6.2f} s   lab docs {name}", flush=True)
    _first_and_later("searching the reference", lambda: search("fuel"))
    _first_and_later("completing a name", lambda: complete("place_entity(Prototype.Boiler).conn"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds_of("new", "my_bot", cwd=folder)
        (folder / "large.py").write_text(
            "".join(f"def f{n}():\n    return f{max(n - 1, 0)}() + 1\n" for n in range(500))
        )
        sys.path.insert(0, name)
        for what, function in (
            ("one function", import_module("my_bot_in_game").tend),
            ("500", import_module("large").f499),
        ):
            _first_and_later(f"as_program of {what}", partial(as_program, function))
        (folder / "waiter.py").write_text(WAITER)
        for policy in ("my_bot", "waiter"):
            seconds = seconds_of("match", f"{policy}.py", "--out", f"runs/{policy}", cwd=folder)
            [seat] = json.loads((folder / "runs" / policy / "replay.json").read_bytes())["seats"]
            in_league = seat["lab"]["league_seconds"]
            print(f"{seconds:6.2f} s   lab match {policy}.py, which takes {in_league:,.0f} s in the league")
