"""A match on a Dask worker. It is played on the worker's own event loop."""

import asyncio
import dataclasses
import pickle
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Worker, get_worker
from msgspec.structs import replace

from tournament.budget import Budget
from tournament.cluster.budget import relayed_budget
from tournament.cluster.payloads import MatchRequest, MatchResponse
from tournament.errors import LabError
from tournament.events import EmitGameEvent, GameEvent, PolicyFailed, StepPlayed, Waiting
from tournament.game import Games, Outcome

_IDLE_SECONDS = 10
_WATCH_SECONDS = 0.25


async def play(key: str, topic: str, game: bytes, request: bytes) -> bytes:
    """The Dask task named `key`. It takes and gives pickles, so that Dask can neither log nor alter what they hold."""
    worker, attempt = get_worker(), uuid.uuid4().hex
    events: list[GameEvent] = []
    with TemporaryDirectory(dir=worker.local_directory) as scratch:
        root, folder = Path(scratch, "files").resolve(), Path(scratch, "match")
        folder.mkdir()

        def emit(event: GameEvent | Waiting) -> None:
            if isinstance(event, PolicyFailed):  # name the author's files, not these copies
                event = replace(event, traceback=event.traceback.replace(str(root), ""))
            if isinstance(event, StepPlayed):  # too big for Dask's event log
                event = replace(event, scene="")
            if not isinstance(event, Waiting):
                events.append(event)
            worker.log_event(topic, (key, attempt, pickle.dumps(event)))

        budget = relayed_budget(worker, topic, key)
        playing = asyncio.create_task(_play(game, pickle.loads(request), root, folder, emit, budget))
        # Dask does not interrupt a task that nobody wants any more: it only marks it.
        while not playing.done() and _is_wanted(worker, key):
            await asyncio.wait([playing], timeout=_WATCH_SECONDS)
        playing.cancel()
        with suppress(asyncio.CancelledError):
            ending = await playing
            files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
            return pickle.dumps(MatchResponse(attempt, ending, events, files, root))
    return b""


async def _play(
    pickled_game: bytes, request: MatchRequest, root: Path, folder: Path, emit: EmitGameEvent, budget: Budget
) -> Outcome | LabError:
    try:
        async with _shared_game(pickled_game).entered() as games:
            match = dataclasses.replace(await asyncio.to_thread(request.unpack, root, games), budget=budget)
            return await games.pick(match).play(match, folder, emit)
    except LabError as error:
        return error


def _is_wanted(worker: Worker, key: str) -> bool:
    task = worker.state.tasks.get(key)
    return task is not None and task.state != "cancelled"


class _SharedGame:
    """The game of this worker's matches. It stays up a while after the last, since it is slow to start."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._game: Games | None = None
        self._starting = asyncio.Lock()
        self._matches = 0

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[Games]:
        self._matches += 1
        try:
            async with self._starting:
                self._game = game = self._game or await pickle.loads(self._pickled).__aenter__()
            yield game
        finally:
            self._matches -= 1
            self._latest_wait = asyncio.create_task(self._leave_if_idle())

    async def _leave_if_idle(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        if self._game and not self._matches and asyncio.current_task() is self._latest_wait:
            game, self._game = self._game, None
            await game.__aexit__(None, None, None)


_shared_game = cache(_SharedGame)
