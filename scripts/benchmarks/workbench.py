"""A world in hand, a traceback, an MCP client and `lab export`, on a small factory and a large one."""

import asyncio
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from lab.api import Lab, World
from scripts.benchmarks.timing import LAB, seconds_of

REPEATS = 9


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def one_round(world: World) -> dict[str, float]:
    """A fork and an undo leave work for the next `run`, so that is timed too."""
    forks: list[World] = []
    return {
        "run": milliseconds(lambda: world.run("pass")),
        "run that fails": milliseconds(lambda: world.run("get_entity(Prototype.Boiler, None)")),
        "fork": milliseconds(lambda: forks.append(world.fork())),
        "its first run": milliseconds(lambda: forks[0].run("pass")),
        "undo": milliseconds(world.undo),
        "the run after it": milliseconds(lambda: world.run("pass")),
    }


def worlds(lab: Lab, policy: str, folder: Path) -> None:
    match = lab.play(policy, out=folder)
    start = time.perf_counter()
    with lab.world(match) as world:
        print(f"after the last step of {policy}: opened in {time.perf_counter() - start:.2f} s")
        world.run("everything = get_entities()")
        rounds = [one_round(world) for _ in range(REPEATS)]
    print("  " + ", ".join(f"{name} {median(each[name] for each in rounds):.0f} ms" for name in rounds[0]))
    print(f"  lab export: {seconds_of('export', folder):.2f} s", flush=True)


async def mcp_client(folder: Path) -> None:
    import mcp

    arguments = [*LAB[1:], "mcp", "--task", "open_play", "--out", str(folder)]
    start = time.perf_counter()
    async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments)) as client:
        print(f"lab mcp answers after {time.perf_counter() - start:.2f} s")
        for tool in ("run_program", "try_program"):
            start = time.perf_counter()
            for _ in range(REPEATS):
                await client.call_tool(tool, {"code": "print(inspect_inventory())"})
            print(f"  {tool}: {1000 * (time.perf_counter() - start) / REPEATS:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Lab() as lab:
            for policy in ("burner", "engineer"):
                worlds(lab, policy, Path(folder, policy))
        if find_spec("mcp"):
            asyncio.run(mcp_client(Path(folder, "mcp")))
