"""Runs a tournament in a process of its own.

Policies are charged for the time between an observation and their reply, so a display that redraws must
share neither an event loop nor an interpreter lock with the game server.
"""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tournament.errors import LabError
from tournament.events import Event, TournamentEnded

if TYPE_CHECKING:
    from tournament.config.model import Config
    from tournament.executor import Executor

_HEADER_BYTES = 4
_GRACE_SECONDS = 5
_TAIL_BYTES = 2000
_PAUSE, _GO = b"p", b"g"


class BackgroundRun:
    """A process that starts its game at once, so as to be warm, and then plays one tournament."""

    def __init__(self, executor: "Executor") -> None:
        """The process enters its own copy of `executor`."""
        self._stopped = False
        self._socket, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        with theirs:
            self._process = subprocess.Popen(
                # -P: packages in the user's folder must not shadow ours.
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._socket.sendall(_frame(executor))

    async def play(self, config: "Config", out: Path | None, jobs: int | None) -> AsyncIterator[Event]:
        """The tournament's events, up to its end or a stop. Raises LabError if it could not get there."""
        reader, writer = await asyncio.open_connection(sock=self._socket.dup())
        try:
            _send(writer, (config, out, jobs))
            while True:
                message = await _receive(reader)
                if isinstance(message, LabError):
                    raise message
                yield message
                if isinstance(message, TournamentEnded):
                    return
        except (asyncio.IncompleteReadError, ConnectionError):
            if self._stopped:
                return
            raise LabError(f"The tournament's process ended early.\n{self.last_words()}".strip()) from None
        finally:
            writer.close()

    def last_words(self) -> str:
        """The end of what the process has printed, such as the progress of a download."""
        log = self._log.fileno()
        # The process shares the file's position, so this must not move it.
        return os.pread(log, _TAIL_BYTES, max(0, os.fstat(log).st_size - _TAIL_BYTES)).decode(errors="replace")

    def pause(self, paused: bool) -> None:
        """While paused, running matches finish and no other starts. Call it once the tournament has started."""
        with suppress(OSError):
            self._socket.send(_PAUSE if paused else _GO)

    def stop(self) -> None:
        """Hang up, which ends the tournament and keeps its finished matches."""
        self._stopped = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Stop, and wait until the tournament's processes are gone."""
        self.stop()
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._socket.close()
        self._log.close()


async def _serve(channel: socket.socket) -> None:
    """Play what the parent asks for, until it hangs up or dies."""
    reader, writer = await asyncio.open_connection(sock=channel)
    go, parent_left = asyncio.Event(), None
    go.set()
    try:
        async with await _receive(reader) as executor:
            from tournament.runner import prepare_and_run, run_tournament

            config, out, jobs = await _receive(reader)
            run = partial(run_tournament, jobs=jobs, go=go)
            playing = asyncio.create_task(prepare_and_run(run, config, executor, out, partial(_send, writer)))
            parent_left = asyncio.create_task(_obey(reader, go))
            parent_left.add_done_callback(lambda _: playing.cancel())
            await playing
    except LabError as error:
        _send(writer, error)
    await (parent_left or _obey(reader, go))  # to exit now would lose what the parent has yet to read


async def _obey(reader: asyncio.StreamReader, go: asyncio.Event) -> None:
    """Returns when the parent hangs up."""
    while order := await reader.read(1):
        if order == _PAUSE:
            go.clear()
        else:
            go.set()


def _send(writer: asyncio.StreamWriter, message: object) -> None:
    """Never waits: what a slow reader has not taken stays in the writer's buffer."""
    writer.write(_frame(message))


def _frame(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_HEADER_BYTES) + data


async def _receive(reader: asyncio.StreamReader) -> Any:
    size = int.from_bytes(await reader.readexactly(_HEADER_BYTES))
    return pickle.loads(await reader.readexactly(size))


if __name__ == "__main__":
    with suppress(asyncio.CancelledError, asyncio.IncompleteReadError, ConnectionError):
        asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1]))))
