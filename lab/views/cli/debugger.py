"""Lends the terminal to a policy that has reached `breakpoint()`. `players._harness.debugger` is the other end."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from tempfile import TemporaryDirectory

from lab.process.clock import stopped

_SOCKET_VARIABLE = "LAB_DEBUGGER"


@asynccontextmanager
async def lending_terminal(on_first_use: Callable[[], None]) -> AsyncIterator[None]:
    """Policies that start meanwhile may borrow it, one at a time. The lab's clock stands still while one has it."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        yield
        return
    # A socket's path must be short, which TMPDIR may not be. Only this user can enter the folder.
    with TemporaryDirectory(prefix="lab-", dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/debugger")
        listener.listen()
        listener.setblocking(False)
        os.environ[_SOCKET_VARIABLE] = address
        lending = asyncio.create_task(_lend(listener, on_first_use))
        try:
            yield
        finally:
            lending.cancel()
            del os.environ[_SOCKET_VARIABLE]
            await asyncio.wait([lending])


async def _lend(listener: socket.socket, on_first_use: Callable[[], None]) -> None:
    loop, is_first = asyncio.get_running_loop(), True
    while True:
        policy, _ = await loop.sock_accept(listener)
        with policy, stopped(), suppress(OSError):
            if is_first:
                is_first = False
                on_first_use()
            socket.send_fds(policy, [b"+"], [sys.stdin.fileno(), sys.stderr.fileno()])
            if await loop.sock_recv(policy, 1):  # The user has typed `quit`.
                signal.raise_signal(signal.SIGINT)
