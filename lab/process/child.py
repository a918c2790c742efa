"""The one way in which the lab starts a process of its own.

The child's stdin is a socket to its parent, which carries their messages. Each child ends when that socket
closes, so none outlives its parent, even one that is killed.
"""

import asyncio
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

# Only what Python may need to find itself and its packages.
_INHERITED_VARIABLES = ("HOME", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE")
_FIXED_VARIABLES = {
    "PYTHONHASHSEED": "0",  # Some of FLE's messages print sets.
    "PYTHONUTF8": "1",
    "PYTHON_DOTENV_DISABLED": "1",  # FLE would load the nearest .env, keys included.
    "MALLOC_ARENA_MAX": "1",  # Or each thread of a program would reserve 64 MB of its memory cap.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


def clean_environment() -> dict[str, str]:
    """The variables for a process that runs untrusted programs, which can read them."""
    return {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ} | _FIXED_VARIABLES


class Child:
    def __init__(
        self,
        *python_arguments: str,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        output: int | IO[bytes] = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            # Not asyncio's subprocesses: they kill a child when cancelled, before it can clean up.
            self.process = subprocess.Popen(
                [sys.executable, "-P", *python_arguments],  # -P: a `lab` in the user's folder must not shadow ours
                env=env,
                cwd=cwd,
                stdin=theirs.fileno(),
                stdout=output,
                stderr=output,
                pass_fds=pass_fds,
                start_new_session=True,  # Ctrl-C reaches only the parent, which then hangs up
            )

    @property
    def pid(self) -> int:
        return self.process.pid

    async def streams(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        return await asyncio.open_unix_connection(sock=self.socket.dup())

    def hang_up(self) -> None:
        """Tell it to end. What it still sends can be read."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self, kill_after_seconds: float | None = None) -> int:
        """Hang up and wait for it to end. Returns its exit code, which is negative for a signal."""
        self.hang_up()
        with self.socket:
            with suppress(subprocess.TimeoutExpired):
                return self.process.wait(kill_after_seconds)
            self.process.kill()
            return self.process.wait()


def socket_to_parent() -> socket.socket:
    """In a child: take the socket off stdin, where the code that the child runs could read from it."""
    connection = socket.socket(fileno=os.dup(0))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return connection


def exit_with_parent(connection: socket.socket) -> None:
    """In a child that may be too busy to read its socket: exit as soon as the parent is gone."""

    def watch() -> None:
        poller = select.poll()
        poller.register(connection, select.POLLHUP)
        while not poller.poll(1000):  # with no timeout, macOS can miss a hang-up that follows a message
            pass
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
