"""An MCP client's session: its rollout is served, and then stored as a run of one match."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from lab.games.factory_sim.briefing import tool_briefing
from lab.games.factory_sim.game import FactorySim
from lab.games.factory_sim.match import FactorySimMatch
from lab.games.factory_sim.rollout import Rollout
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.server import serve
from lab.games.factory_sim.simulator import draw_scene
from tournament.config.model import Config, Player
from tournament.events import EmitGameEvent
from tournament.game import Match, Outcome
from tournament.play.executor import Local
from tournament.play.runner import run_match
from tournament.run_folder.writer import RunFolder, claim

_CLIENT = Player(name="mcp", command=("lab", "mcp"))


class _AlreadyPlayed(FactorySim):
    """Hands the runner a rollout that is over, so that it is stored as any other match is."""

    def __init__(self, rollout: Rollout) -> None:
        super().__init__()
        self._rollout = rollout

    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome:
        stored = FactorySimMatch(match, folder, emit)
        return stored.conclude([stored.seats[0].report_all(self._rollout.played())])


class McpSession:
    def __init__(self, config: Config) -> None:
        """`config` is resolved, and has one task. The client takes the place of its players."""
        self._config = config.model_copy(update={"players": (_CLIENT,)})
        self._rules = SimRules(**config.rules)
        self._rollout = Rollout(draw_scene(config.tasks[0], self._rules.split, config.seed), self._rules)
        self._storing: asyncio.Task[None] | None = None

    async def run(self, out: Path | None) -> None:
        task = self._config.tasks[0]
        with claim(out, f"mcp-{task}") as folder:
            folder.check_replaceable(self._config.name)  # now, since a later refusal would lose the rollout
            folder.check_copies()
            print(f"Serving {task}, {self._rules.split} scene {self._config.seed}, on stdio.", file=sys.stderr)
            briefing = tool_briefing(task, self._rules)
            serving = asyncio.create_task(serve(self._rollout, briefing, lambda: self._store_once(folder)))
            signalled = _first_signal()
            await asyncio.wait([serving, signalled], return_when=asyncio.FIRST_COMPLETED)
            if self._rollout.steps:
                await self._store_once(folder)
            elif out is None:  # clients often start a server only to list its tools
                folder.path.rmdir()
        if not serving.done():  # its thread is blocked on stdin and cannot be cancelled
            os._exit(128 + signalled.result())
        await serving

    async def _store_once(self, folder: RunFolder) -> None:
        self._storing = self._storing or asyncio.create_task(self._store(folder))
        await asyncio.shield(self._storing)

    async def _store(self, folder: RunFolder) -> None:
        await run_match(self._config, Local(_AlreadyPlayed(self._rollout)), folder, lambda event: None)
        print(f"The rollout scored {self._rollout.played().score:g}, and is in {folder.path}.", file=sys.stderr)


def _first_signal() -> asyncio.Task[int]:
    loop = asyncio.get_running_loop()
    received: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, received.put_nowait, number)
    return asyncio.create_task(received.get())
