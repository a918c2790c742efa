"""A hosted match's processes, each with its log, and the addresses at which they meet."""

import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

from lab.containers.names import Exposure
from lab.containers.on_demand import DockerOnDemand
from lab.policy.failures import Failure, explain_exit
from lab.policy.log import PolicyLog
from lab.policy.process import PolicyProcess
from lab.policy.redaction import Redactor
from lab.policy.start import addresses_for, started
from tournament.config.model import Player


@dataclass(frozen=True)
class Addresses:
    host: str  # where the game listens, and this machine's processes dial
    from_container: str
    port: int

    def socket_url(self, player: Player, slot: int, token: str) -> str:
        return f"ws://{self.from_container if player.image else self.host}:{self.port}/player?slot={slot}&token={token}"


async def find_addresses(players: Sequence[Player], docker: DockerOnDemand) -> Addresses:
    """Loopback, unless a player in a container could not reach it."""
    host, from_container = await addresses_for(max(players, key=lambda player: bool(player.image)), docker)
    with socket.create_server((host, 0)) as probe:
        return Addresses(host, from_container, probe.getsockname()[1])


@dataclass(frozen=True)
class Running:
    player: Player
    process: PolicyProcess
    log: PolicyLog
    log_path: Path

    def ending(self) -> Failure:
        """How it ended, with its last words."""
        return explain_exit(self.player, self.process.returncode, True, self.log.take_recent())


@asynccontextmanager
async def running(
    player: Player,
    variables: dict[str, str],
    log_path: Path,
    redactor: Redactor,
    docker: DockerOnDemand,
    exposure: Exposure | None = None,
) -> AsyncIterator[Running]:
    """Leaving kills it, and all that it started."""
    with closing(PolicyLog(log_path, redactor)) as log:
        async with started(player, variables, docker, log.write, exposure) as begun:
            yield Running(player, begun.process, log, log_path)
