"""Runs a tournament in a process of its own.

Policies are charged for the time between an observation and their reply, so a display that redraws must
share neither an event loop nor an interpreter lock with the game server.
"""

import asyncio
import os
import pickle
import tempfile
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.process.channel import frame, read_frame
from lab.process.child import Child, socket_to_parent
from tournament.errors import LabError
from tournament.events import Event, TournamentEnded

if TYPE_CHECKING:
    from tournament.config.model import Config
    from tournament.play.executor import Executor

_GRACE_SECONDS = 5
_TAIL_BYTES = 2000


class BackgroundRun:
    """A process that loads the game at once, so as to be ready, and then plays one tournament."""

    def __init__(self, executor: "Executor") -> None:
        """The process enters its own copy of `executor`."""
        self._stopped = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._child = Child("-m", __name__, output=self._log)
        self._child.socket.sendall(_pickled(executor))

    async def play(self, config: "Config", out: Path | None, jobs: int | None) -> AsyncIterator[Event]:
        """The tournament's events, up to its end or a stop. Raises LabError if it could not get there."""
        reader, writer = await self._child.streams()
        with closing(writer), suppress(EOFError, ConnectionError):
            writer.write(_pickled((config, out, jobs)))
            while not isinstance(message := await _receive(reader), LabError):
                yield message
                if isinstance(message, TournamentEnded):
                    return
            raise message
        if not self._stopped:
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            output = self._log.read().decode(errors="replace")
            raise LabError(f"The tournament's process ended early.\n{output}".strip())

    def pause(self, paused: bool) -> None:
        """While paused, running matches finish and no other starts. Call it once the tournament has started."""
        with suppress(OSError):
            self._child.socket.send(_pickled(paused))

    def stop(self) -> None:
        """End the tournament. Its finished matches are kept."""
        self._stopped = True
        self._child.hang_up()

    def close(self) -> None:
        """Stop, and wait until the tournament's processes are gone."""
        self.stop()
        self._child.close(_GRACE_SECONDS)
        self._log.close()


async def _serve() -> None:
    """Play what the parent asks for, until it hangs up or dies."""
    reader, writer = await asyncio.open_unix_connection(sock=socket_to_parent())
    go, listening = asyncio.Event(), None
    go.set()

    def send(message: object) -> None:
        writer.write(_pickled(message))  # never waits: what a slow parent has not read stays in the buffer

    try:
        async with await _receive(reader) as executor:
            from tournament.play.executor import usual_jobs
            from tournament.play.runner import prepare_and_run, run_tournament

            config, out, jobs = await _receive(reader)
            # No spare jobs: with those, the app takes twice as long to answer a key.
            run = partial(run_tournament, jobs=jobs or usual_jobs(config, executor), go=go)
            playing = asyncio.create_task(prepare_and_run(run, config, executor, out, send))
            listening = asyncio.create_task(_follow_pauses(reader, go))
            listening.add_done_callback(lambda _: playing.cancel())
            await playing
    except LabError as error:
        send(error)
    await (listening or _follow_pauses(reader, go))  # to exit now would lose what the parent has yet to read


async def _follow_pauses(reader: asyncio.StreamReader, go: asyncio.Event) -> None:
    """Returns when the parent hangs up."""
    with suppress(EOFError, ConnectionError):
        while True:
            if await _receive(reader) is True:
                go.clear()
            else:
                go.set()


def _pickled(message: object) -> bytes:
    return frame(pickle.dumps(message))


async def _receive(reader: asyncio.StreamReader) -> Any:
    return pickle.loads((await read_frame(reader))[0])


if __name__ == "__main__":
    with suppress(asyncio.CancelledError, EOFError, ConnectionError):
        asyncio.run(_serve())
