"""Factorio servers that someone else started, such as those of `fle cluster start`."""

import asyncio
import os
import re
import socket
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from ipaddress import ip_address

from lab.containers.rcon import Unhealthy, WrongPassword, check_health
from lab.containers.state import lease_some, state_folder
from lab.containers.threads import detached
from lab.containers.waiting import Notify, ServerQueue
from lab.seat import Server
from tournament.errors import ConfigError, HostFault, LabError

PASSWORD_VARIABLE = "LAB_RCON_PASSWORD"
FLE_PASSWORD = "factorio"
MAX_SERVERS = 256

_ADDRESS = re.compile(r"([a-z0-9_][a-z0-9_.-]{0,252}):([0-9]{1,5})")


def parse_addresses(text: str, key: str) -> list[str]:
    """Sorted, since their order changes no result."""
    addresses = set()
    for word in text.lower().replace(",", " ").split() or [text]:
        found = _ADDRESS.fullmatch(word)
        if not (found and 0 < int(found[2]) < 2**16):
            raise ConfigError(key, f"{word[:80]!r} is no HOST:PORT. Servers look like localhost:27000,localhost:27001.")
        addresses.add(f"{found[1]}:{int(found[2])}")
    if len(addresses) > MAX_SERVERS:
        raise ConfigError(key, f"may name at most {MAX_SERVERS} servers.")
    return sorted(addresses)


class ExternalServers:
    def __init__(self, addresses: list[str]) -> None:
        password = os.environ.get(PASSWORD_VARIABLE) or FLE_PASSWORD
        parts = (address.partition(":") for address in addresses)
        self._listed = [Server(host, int(port), password) for host, _, port in parts]
        self._servers: dict[str, Server] = {}  # by the name of their lease
        self._queue = ServerQueue()

    async def prepare(self, seats: int, notify: Notify) -> None:
        for server, problem in zip(self._listed, await _health_problems(self._listed), strict=True):
            if isinstance(problem, WrongPassword):
                raise LabError(f"The server at {server} {problem}. Put the right one in {PASSWORD_VARIABLE}.")
            if problem:
                raise LabError(f"The server at {server} {problem}. Start it, or correct the address.")
            self._servers[await _identity(server)] = server
        if len(self._servers) < seats:
            shortage = f"Each seat needs a server of its own, and {seats} seats have only {len(self._servers)}."
            raise LabError(f"{shortage} Name more servers, or play with fewer seats.")

    @asynccontextmanager
    async def lend(self, count: int, notify: Notify) -> AsyncIterator[list[Server]]:
        """Wait for `count` free servers that answer. One that has died is passed over until it is back."""
        candidates = dict(self._servers)
        dead: list[str] = []
        held = ExitStack()

        async def take() -> list[Server]:
            if len(candidates) < count:
                raise HostFault("; ".join([f"too few servers are left for {count} seats", *dead]))
            leases = lease_some(state_folder("servers"), candidates, count)
            for lease in leases:
                held.callback(lease.close)
            servers = [candidates[lease.name] for lease in leases]
            for lease, problem in zip(leases, await _health_problems(servers), strict=True):
                if problem:
                    dead.append(f"{candidates.pop(lease.name)} {problem}")
                    held.close()
                    servers = []
            return servers

        with held:
            async with self._queue.turn(take, notify) as servers:
                yield servers


async def _health_problems(servers: list[Server]) -> list[Unhealthy | None]:
    async def problem(server: Server) -> Unhealthy | None:
        try:
            await check_health(server)
        except Unhealthy as found:
            return found
        return None

    return await asyncio.gather(*map(problem, servers))


async def _identity(server: Server) -> str:
    """The same for `localhost:27000` and `127.0.0.1:27000`. FLE's servers listen on all of loopback."""
    address = ip_address(await detached(lambda: socket.gethostbyname(server.host)))
    return f"{'loopback' if address.is_loopback or address.is_unspecified else address}-{server.port}"
