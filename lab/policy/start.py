"""Starts a policy: on this machine, or in a container with a local process that relays its output and exit code."""

import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from lab.containers.names import LOOPBACK, Exposure
from lab.containers.on_demand import DockerOnDemand
from lab.policy.forking import ForkingLaunchers
from lab.policy.harness_parameters import VALUES_ENV_VAR
from lab.policy.llm_credentials import model_variables, passed_variables
from lab.policy.log import PolicyLog
from lab.policy.process import PolicyProcess, under_subreaper
from lab.policy.redaction import Redactor
from lab.policy.sources import command_for, python_policy
from tournament.config.model import Player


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
    fixed = {"LAB_SEED": str(seed), VALUES_ENV_VAR: json.dumps(player.params)}
    if socket_url and not player.image:
        fixed |= _proxy_exemption(socket_url, os.environ | player.env)
    return defaults | passed_variables(player) | player.env | model_variables(player) | sockets | fixed


def _proxy_exemption(socket_url: str, variables: dict[str, str]) -> dict[str, str]:
    """Some websocket clients would send even a loopback address, with its token, to the machine's proxy."""
    listed = variables.get("no_proxy") or variables.get("NO_PROXY")
    hosts = listed if listed == "*" else ",".join(filter(None, [listed, urlsplit(socket_url).hostname]))
    return {"no_proxy": hosts, "NO_PROXY": hosts}


@asynccontextmanager
async def started(
    player: Player,
    variables: dict[str, str],
    log_path: Path,
    redactor: Redactor,
    docker: DockerOnDemand,
    exposure: Exposure | None = None,
    launchers: ForkingLaunchers | None = None,
) -> AsyncIterator[PolicyProcess]:
    """Leaving kills it, and all that it started. Raises HostFault then, if Docker lost its container."""
    async with AsyncExitStack() as stack:
        log = stack.enter_context(closing(PolicyLog(log_path, redactor)))
        env = os.environ | variables
        if player.image:
            from lab.containers.policy import policy_container

            container = await stack.enter_async_context(policy_container(await docker(), player, variables, exposure))
            process = PolicyProcess(partial(under_subreaper, container.command, player.cwd, os.environ), log, container)
        elif launchers and sys.platform == "linux" and (policy := python_policy(player)):
            process = PolicyProcess(partial(launchers.start, policy.launcher_plan, player.cwd, env), log)
        else:
            process = PolicyProcess(partial(under_subreaper, command_for(player), player.cwd, env), log)
        stack.push_async_callback(process.kill)
        yield process
        if player.image:
            await container.check_intact()
