"""Starts, stops and resumes the app's tournament, which plays in another process."""

import asyncio
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from tournament.background import BackgroundRun
from tournament.config import Config
from tournament.events import Event, TournamentStarted
from tournament.executor import Executor


class Launcher:
    def __init__(self, executor: Executor, load: Callable[[], Config], out: Path | None, jobs: int | None) -> None:
        self.load = load  # called at each start, so that edits to the config count
        self._executor = executor
        self._out = out
        self._jobs = jobs
        self._run: BackgroundRun | None = None

    def warm_up(self) -> BackgroundRun:
        self._run = self._run or BackgroundRun(self._executor)
        return self._run

    async def play(self, config: Config) -> AsyncIterator[Event]:
        async for event in self.warm_up().play(config, self._out, self._jobs):
            if isinstance(event, TournamentStarted):
                self._out = Path(event.folder)
            yield event

    def stop(self) -> None:
        """`play` then ends, once the tournament has cleaned up."""
        if self._run:
            self._run.stop()

    async def close(self) -> None:
        if self._run:
            await asyncio.to_thread(self._run.close)
            self._run = None
