"""Opens seats, each from the fork server of its seed.

The order of a set follows the hashes of strings and the addresses of objects, which a Python draws as it starts and
hands on to its forks. If seeds shared a server, one such draw would pass for many samples.
"""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, Literal, Self

from lab.process import forks
from lab.process.channel import Channel, Message
from lab.process.child import clean_environment
from lab.process.sandbox import confinement_problem
from lab.seat.handle import Seat
from lab.seat.patches import SHORTCUTS_VARIABLE
from lab.seat.types import SeatLost, SeatSpec

StartMethod = Literal["fork", "spawn"]

# macOS's system libraries do not survive a fork.
_DEFAULT_START_METHOD: StartMethod = "spawn" if sys.platform == "darwin" else "fork"
_HASH_SEEDS = 2**32


class _SeedServer(forks.ForkServer):
    def __init__(self, start_method: StartMethod, hash_seed: int) -> None:
        variables = clean_environment() | {"PYTHONHASHSEED": str(hash_seed)}
        variables[SHORTCUTS_VARIABLE] = os.environ.get(SHORTCUTS_VARIABLE, "")
        super().__init__("-m", "lab.seat.forkserver", start_method, env=variables)
        reader = ThreadPoolExecutor(1)  # not a task, so that a server belongs to no one event loop
        self._boot = reader.submit(self._hear_boot, Channel(self.socket.dup()))
        reader.shutdown(wait=False)

    async def briefing_parts(self) -> tuple[str, dict[str, Any]]:
        """FLE's documentation and the map, once FLE has loaded."""
        message, api_docs = await asyncio.shield(asyncio.wrap_future(self._boot))
        if "failure" in message:
            raise SeatLost(f"FLE could not start:\n{message['failure']}")
        return api_docs, message["map"]

    def end(self) -> None:
        if not self._boot.done():  # Still loading, so it has no children to end.
            self.process.kill()
        super().end()

    @staticmethod
    def _hear_boot(channel: Channel) -> tuple[Message, str]:
        with closing(channel):
            try:
                return channel.receive()
            except (EOFError, OSError):
                return {"failure": "the fork server ended while it loaded FLE"}, ""


class ForkServer:
    """The processes that have FLE booted and fork every seat. Enter one per lab process, early.

    Entering returns at once, and FLE loads meanwhile for `first_seed`. Leaving ends every seat that is still open.
    """

    def __init__(
        self, start_method: StartMethod = _DEFAULT_START_METHOD, other_set_order: bool = False, first_seed: int = 0
    ):
        """With "spawn", each of a seat's processes boots for itself. `other_set_order` draws anew for each seed."""
        self._start_method, self._first_seed = start_method, first_seed
        self._hash_seed_offset = _HASH_SEEDS // 2 if other_set_order else 0

    async def __aenter__(self) -> Self:
        self._servers = forks.ForkServerPool[_SeedServer]()
        self._is_open = True
        self._first = self._server(self._first_seed)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._is_open = False
        await self._servers.close()

    @property
    def may_fork(self) -> bool:
        return self._start_method == "fork"

    @property
    def pid(self) -> int:
        """The process id of the first seed's server, whose children are the processes of that seed's seats."""
        return self._server(self._first_seed).pid

    async def ready(self) -> None:
        """Wait until FLE has loaded. `open_seat` does so itself."""
        await self._first.briefing_parts()

    async def api_docs(self) -> str:
        return (await self._first.briefing_parts())[0]

    async def open_seat(self, spec: SeatSpec, saveable: bool = False, save: bytes | None = None) -> Seat:
        """Start a seat on a fresh world, or from a save of that spec. The caller closes it.

        A save is a pickle, so it must be this user's own. To be `saveable`, a seat keeps a record of its tool calls.
        """
        if spec.confined and (problem := confinement_problem()):
            raise SeatLost(problem)
        if not (spec.fast or spec.server):
            raise SeatLost("the embedded engine plays only with fast = true. Try --world docker.")
        server = self._server(spec.seed)
        with server.requests.dup() as requests:  # Or it could be retired, and end, while this waits.
            api_docs, lab_map = await server.briefing_parts()
            seat = await Seat._start(requests)
        await seat._open(spec, saveable, save, api_docs, lab_map)
        return seat

    def _server(self, seed: int) -> _SeedServer:
        if not self._is_open:
            raise SeatLost("the fork servers have been closed")
        hash_seed = (seed + self._hash_seed_offset) % _HASH_SEEDS
        return self._servers.get(hash_seed, lambda: _SeedServer(self._start_method, hash_seed))
