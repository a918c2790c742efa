"""Starts a policy: on this machine, or in a container behind a process that stands for it."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from lab.game.policies.patience import Usage, usage_of_tree
from lab.game.policies.process import PolicyProcess
from lab.game.policies.sources import command_for
from lab.game.worlds import Worlds
from tournament.config import Player


@dataclass(frozen=True)
class Started:
    process: PolicyProcess
    usage: Callable[[], Awaitable[Usage]]


@asynccontextmanager
async def started(
    player: Player, variables: dict[str, str], worlds: Worlds, on_output: Callable[[bytes], None]
) -> AsyncIterator[Started]:
    """Leaving kills it. Raises HostFault then, if Docker lost its container."""
    if not player.image:
        process = PolicyProcess(command_for(player), player.cwd, os.environ | variables, on_output)
        try:
            yield Started(process, lambda: asyncio.to_thread(usage_of_tree, process.pid))
        finally:
            await process.kill()
        return

    from lab.containers.policy import policy_container

    async def usage() -> Usage:
        cpu_seconds = await container.cpu_seconds()
        return Usage(cpu_seconds, queued=not cpu_seconds)

    async with policy_container(await worlds.docker(), player, variables) as container:
        process = PolicyProcess(container.command, player.cwd, dict(os.environ), on_output)
        try:
            yield Started(process, usage)
            await container.check_intact()
        finally:
            await process.kill()
