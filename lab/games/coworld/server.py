"""Starts a game's own process, to play a match or to show a replay."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import aiohttp

from lab.containers.names import Exposure
from lab.games.coworld.addresses import Addresses
from lab.policy.failures import end_of
from lab.policy.process import PolicyProcess
from tournament.config.model import Player
from tournament.errors import HostFault, LabError

POLL_SECONDS = 0.1
START_SECONDS = 180
BAD_CONFIG = 2  # the contract's exit code
CONTAINER_FOLDER, CONTAINER_PORT = Path("/coworld"), 8080


def contract_for(
    process: Player, folder: Path, addresses: Addresses, file_variables: Callable[[Path], dict[str, str]]
) -> tuple[dict[str, str], Exposure | None]:
    """The variables that tell a game where its files and its port are, and what a container must share for that."""
    host, port, exposure = addresses.host, addresses.port, None
    if process.image:
        exposure = Exposure({folder: CONTAINER_FOLDER}, {CONTAINER_PORT: (host, port)})
        folder, host, port = CONTAINER_FOLDER, "0.0.0.0", CONTAINER_PORT
    return file_variables(folder) | {"COGAME_HOST": host, "COGAME_PORT": str(port)}, exposure


async def wait_until_healthy(game: PolicyProcess, addresses: Addresses, seconds: float) -> None:
    url = f"http://{addresses.host}:{addresses.port}/healthz"
    try:
        async with asyncio.timeout(min(START_SECONDS, seconds)):
            while not game.exited.is_set():
                with suppress(aiohttp.ClientError):
                    async with aiohttp.request("GET", url, raise_for_status=True):
                        return
                await asyncio.sleep(POLL_SECONDS)
    except TimeoutError:
        raise HostFault(with_log(game, "never answered /healthz at COGAME_HOST and COGAME_PORT")) from None
    if game.returncode == BAD_CONFIG:  # every other match would fail too, so stop the run
        raise LabError(with_log(game, "refused its settings. Check [game] and [game.config]"))
    raise HostFault(with_log(game, f"exited with code {game.returncode} before it was ready"))


def with_log(game: PolicyProcess, problem: str) -> str:
    words = end_of(game.log.take_recent())
    return f"the game {problem}." + (f" The end of game.log:\n{words}" if words else "")
