"""Starts a policy: on this machine, or in a container behind a process that stands for it."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from lab.containers.names import LOOPBACK, Exposure
from lab.containers.on_demand import DockerOnDemand
from lab.policy.llm_credentials import model_variables, passed_variables
from lab.policy.process import PolicyProcess
from lab.policy.sources import command_for
from lab.policy.startup_timeout import Usage, usage_of_tree
from tournament.config.model import Player


@dataclass(frozen=True)
class Started:
    process: PolicyProcess
    usage: Callable[[], Awaitable[Usage]]


async def addresses_for(player: Player, docker: DockerOnDemand) -> tuple[str, str]:
    """The address on which the game listens for this player, and the one that the player dials."""
    if not player.image:
        return LOOPBACK, LOOPBACK
    from lab.containers.policy import find_route

    return await find_route(await docker())


def player_variables(player: Player, seed: int, socket_url: str = "") -> dict[str, str]:
    defaults = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": str(seed % 2**32)}
    if player.baseline == "llm":
        defaults["PLAYER_PROMPT"] = ""  # the baseline is the same whatever the lab's own environment holds
    sockets = dict.fromkeys(("COWORLD_PLAYER_WS_URL", "COGAMES_ENGINE_WS_URL") if socket_url else (), socket_url)
    return (
        defaults | passed_variables(player) | player.env | model_variables(player) | sockets | {"LAB_SEED": str(seed)}
    )


@asynccontextmanager
async def started(
    player: Player,
    variables: dict[str, str],
    docker: DockerOnDemand,
    on_output: Callable[[bytes], None],
    exposure: Exposure | None = None,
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

    async with policy_container(await docker(), player, variables, exposure) as container:
        process = PolicyProcess(container.command, player.cwd, dict(os.environ), on_output)
        try:
            yield Started(process, usage)
            await container.check_intact()
        finally:
            await process.kill()
