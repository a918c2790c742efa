"""Creates, starts and restarts one Factorio container, until it answers with a new world."""

import asyncio
import time

from docker.errors import APIError

from lab.containers.container_spec import MEMORY_BYTES, RCON_PORT, ContainerSpec
from lab.containers.daemon import Details, Docker, inspect, reason, remove
from lab.containers.names import LOOPBACK
from lab.containers.rcon import Unhealthy, WrongPassword, check_health
from lab.containers.session import DockerSession
from lab.containers.state import Lease
from lab.seat import Server
from tournament.concurrency import run_all
from tournament.errors import HostFault

READY_SECONDS = 300  # under emulation on ARM, Factorio loads slowly
OVER_CAPACITY = "Docker has the cores and memory for only {} of these servers. They may run slowly, and score less."

_POLL_SECONDS = 0.1
_LAST_LINES = 10


class FactorioContainer:
    """The container named by a lease. It need not exist yet.

    Only a restart is sure to remove what a seat did. Before a seat plays, the container's start time is written to
    the lease. If the next holder finds the same start time, the world is used, even if the last holder was killed.
    """

    def __init__(self, session: DockerSession, spec: ContainerSpec, lease: Lease) -> None:
        self._session, self._spec, self._lease = session, spec, lease
        self._api, self._name = session.api, lease.name
        self._started_at = ""

    async def make_ready(self) -> Server:
        """Start it if need be, and replace it once if it does not come up."""
        try:
            return await self._start()
        except Unhealthy:
            await self._session.call(lambda: remove(self._api, self._name))
        try:
            return await self._start()
        except Unhealthy as trouble:
            raise HostFault(f"a Factorio container of {self._spec.image} {trouble}") from None

    def mark_used(self) -> None:
        self._lease.leave_note(self._started_at)

    @property
    def outlives_run(self) -> bool:
        return self._spec.owner != self._session.owner

    def release(self) -> None:
        self._lease.close()

    def restart_and_release(self) -> None:
        """Start loading a new world for the next seat. If that fails, `make_ready` replaces the container."""
        self._session.begin(self._restart).add_done_callback(lambda _: self.release())

    async def _start(self) -> Server:
        await self._session.call(self._launch)
        deadline = time.monotonic() + READY_SECONDS
        while True:
            details = await self._running()
            self._started_at = details["State"]["StartedAt"]
            server = Server(LOOPBACK, published_port(details) or 0, self._spec.password)
            try:
                await check_health(server)
            except Unhealthy as trouble:
                if isinstance(trouble, WrongPassword) or time.monotonic() > deadline:
                    raise
                await asyncio.sleep(_POLL_SECONDS)
            else:
                return server

    def _launch(self) -> None:
        details = inspect(self._api, self._name)
        try:
            if details is None:
                self._spec.create(self._api, self._name)
                self._api.start(self._name)
            elif details["State"]["Status"] != "running" or details["State"]["StartedAt"] == self._lease.note:
                self._restart()
        except APIError as error:
            raise Unhealthy(f"could not be started: {reason(error)}") from None

    def _restart(self) -> None:
        self._api.restart(self._name, timeout=0)  # killed, so that it saves nothing

    async def _running(self) -> Details:
        details = await self._session.call(lambda: inspect(self._api, self._name))
        if details is None:
            raise Unhealthy("was removed")
        if not details["State"]["Running"]:
            log = await self._session.call(lambda: read_log(self._api, self._name, _LAST_LINES))
            raise Unhealthy(f"exited with code {details['State']['ExitCode']}. Its log ends:\n{log.rstrip()}")
        return details


async def make_all_ready(containers: list[FactorioContainer]) -> list[Server]:
    return await run_all(container.make_ready() for container in containers)


def capacity(info: Details) -> int:
    """How many servers the engine can keep at full speed: a core each, with memory to spare for their seats."""
    return max(1, min(int(info["NCPU"]), int(info["MemTotal"] // (1.5 * MEMORY_BYTES))))


def published_port(details: Details) -> int | None:
    bindings = (details["NetworkSettings"]["Ports"] or {}).get(f"{RCON_PORT}/tcp")
    return int(bindings[0]["HostPort"]) if bindings else None


def read_log(api: Docker, name: str, lines: int) -> str:
    """The end of its log, without the password: Factorio prints its arguments."""
    command = api.inspect_container(name)["Config"]["Cmd"]
    password = command[command.index("--rcon-password") + 1]
    return str(api.logs(name, tail=lines).decode(errors="replace").replace(password, "[redacted]"))
