"""Work done side by side, for callers that expect plain exceptions and not groups of them."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def run_all(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The results, in order. The first failure is raised, once the rest has been cancelled and has ended."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


async def write_in_thread(write: Callable[..., T], *arguments: object) -> T:
    """In a thread, because a slow disk would otherwise count as other matches' think time.

    A thread cannot be cancelled, so a cancelled call waits for it: nothing may write to a folder that has been let go.
    """
    writing = asyncio.ensure_future(asyncio.to_thread(write, *arguments))
    try:
        return await asyncio.shield(writing)
    except asyncio.CancelledError:
        await asyncio.gather(writing, return_exceptions=True)
        raise


async def wait_for_all(events: Iterable[asyncio.Event], seconds: float) -> None:
    """Until each has been set, or the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            for event in list(events):
                await event.wait()
