"""The order in which a process's matches get servers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

T = TypeVar("T")
Notify = Callable[[str], None]

_POLL_SECONDS = 0.1
_POLLS_BEFORE_NOTICE = 20  # a server that was just given back takes a moment to be free


class ServerQueue:
    """First come, first served. A lease cannot be waited for, so the first match in the queue polls."""

    def __init__(self) -> None:
        self._first = asyncio.Lock()
        self._playing = 0

    @asynccontextmanager
    async def turn(self, take: Callable[[], Awaitable[list[T]]], notify: Notify) -> AsyncIterator[list[T]]:
        """Call `take` until it gets something. The caller releases what it got."""
        async with self._first:
            polls_while_idle = 0
            while not (taken := await take()):
                polls_while_idle += not self._playing
                if polls_while_idle == _POLLS_BEFORE_NOTICE and not self._playing:
                    notify("Waiting for servers that another run is playing on.")
                await asyncio.sleep(_POLL_SECONDS)
        self._playing += 1
        try:
            yield taken
        finally:
            self._playing -= 1
