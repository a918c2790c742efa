"""The order in which a process's matches get servers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

T = TypeVar("T")
Notify = Callable[[str], None]

_POLL_SECONDS = 0.1
_POLLS_BEFORE_TELLING = 20  # a server that was just given back takes a moment to be free


class ServerQueue:
    """First come, first served. Leases can only be tried, so the first in line polls."""

    def __init__(self) -> None:
        self._first = asyncio.Lock()
        self._playing = 0

    @asynccontextmanager
    async def turn(self, take: Callable[[], Awaitable[list[T]]], notify: Notify) -> AsyncIterator[list[T]]:
        """Call `take` until it gets something. The caller gives that back."""
        async with self._first:
            in_vain = 0
            while not (taken := await take()):
                in_vain += not self._playing
                if in_vain == _POLLS_BEFORE_TELLING and not self._playing:
                    notify("Waiting for servers that another run is playing on.")
                await asyncio.sleep(_POLL_SECONDS)
        self._playing += 1
        try:
            yield taken
        finally:
            self._playing -= 1
