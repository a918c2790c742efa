"""Work done side by side, for callers that expect plain exceptions and not groups of them."""

import asyncio
from collections.abc import Coroutine, Iterable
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


async def wait_for_all(events: Iterable[asyncio.Event], seconds: float) -> None:
    """Until each has been set, or the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            for event in list(events):
                await event.wait()
