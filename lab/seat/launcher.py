"""The lab's handle on the fork server."""

import asyncio
import os
import socket
import sys
from typing import Any, Literal, Self

from lab.process import channel
from lab.process.child import Child, clean_environment
from lab.process.sandbox import confinement_problem
from lab.seat.handle import Seat
from lab.seat.types import SeatLost, SeatSpec

StartMethod = Literal["fork", "spawn"]

# macOS's system libraries do not survive a fork.
_DEFAULT_START_METHOD: StartMethod = "spawn" if sys.platform == "darwin" else "fork"


class ForkServer:
    """The process that has FLE booted and forks every seat. Enter one per lab process, early.

    Entering returns at once and FLE loads meanwhile. Leaving ends every seat that is still open.
    With the start method "spawn", each of a seat's processes boots for itself instead.
    """

    def __init__(self, start_method: StartMethod = _DEFAULT_START_METHOD):
        self._start_method = start_method

    async def __aenter__(self) -> Self:
        self._requests, their_requests = socket.socketpair()
        with their_requests:
            descriptors = [their_requests.fileno(), self._requests.fileno()]
            arguments = ["-m", "lab.seat.forkserver", self._start_method, *map(str, descriptors)]
            self._child = Child(*arguments, env=clean_environment(), pass_fds=descriptors)
        reader, self._writer = await self._child.streams()
        self._boot = asyncio.create_task(channel.receive_from(reader))
        return self

    def keep_to_one_core(self) -> None:
        """For one seat at a time. Its two processes take turns, and are quicker if no other core has to wake."""
        if sys.platform == "linux":
            os.sched_setaffinity(self._child.process.pid, {max(os.sched_getaffinity(0))})

    async def __aexit__(self, *_: object) -> None:
        if self._boot.cancel():  # Still loading, so it has no children to end.
            self._child.process.kill()
        self._requests.close()
        self._writer.close()
        self._child.hang_up()
        await asyncio.gather(self._boot, asyncio.to_thread(self._child.close), return_exceptions=True)

    @property
    def can_copy_seats(self) -> bool:
        """Whether `Seat.checkpoint` may be used, which forks."""
        return self._start_method == "fork"

    @property
    def pid(self) -> int:
        """The server's process id. Every seat's processes are its children."""
        return self._child.process.pid

    async def ready(self) -> None:
        """Wait until FLE has loaded. `open_seat` does so itself."""
        await self._briefing_parts()

    async def api_docs(self) -> str:
        return (await self._briefing_parts())[0]

    async def open_seat(self, spec: SeatSpec) -> Seat:
        """Start a seat on a fresh world. The caller closes it, or uses it as a context manager."""
        if spec.confined and (problem := confinement_problem()):
            raise SeatLost(problem)
        if not (spec.fast or spec.server):
            raise SeatLost("the embedded engine plays only with fast = true. Try --world docker.")
        api_docs, lab_map = await self._briefing_parts()
        seat = await Seat._start(self._requests)
        await seat._open(spec, api_docs, lab_map)
        return seat

    async def _briefing_parts(self) -> tuple[str, dict[str, Any]]:
        try:
            message, api_docs = await asyncio.shield(self._boot)
        except (EOFError, OSError):
            raise SeatLost("the fork server ended while it loaded FLE") from None
        if "failure" in message:
            raise SeatLost(f"FLE could not start:\n{message['failure']}")
        return api_docs, message["map"]
