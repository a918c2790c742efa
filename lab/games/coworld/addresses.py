"""The addresses at which a game and its players meet."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass

from lab.containers.on_demand import DockerOnDemand
from lab.policy.start import addresses_for
from tournament.config.model import Player


@dataclass(frozen=True)
class Addresses:
    host: str  # where the game listens, and where processes on this machine connect
    from_container: str
    port: int

    def socket_url(self, player: Player, slot: int, token: str) -> str:
        return f"ws://{self.from_container if player.image else self.host}:{self.port}/player?slot={slot}&token={token}"


async def find_addresses(players: Sequence[Player], docker: DockerOnDemand) -> Addresses:
    """Loopback, unless a player in a container could not reach it."""
    host, from_container = await addresses_for(max(players, key=lambda player: bool(player.image)), docker)
    with socket.create_server((host, 0)) as probe:
        return Addresses(host, from_container, probe.getsockname()[1])
