"""This user's containers as they are now, for a view that watches them: the persistent pool's and each run's."""

import time
from contextlib import closing
from dataclasses import dataclass

from docker.errors import NotFound

from lab.containers import persistent_pool
from lab.containers.container_spec import RCON_PORT
from lab.containers.daemon import Details, Docker, docker_client, inspect, owned_by, remove
from lab.containers.factorio import published_port, read_log
from lab.containers.names import LOOPBACK
from lab.containers.state import Lease, state_folder
from tournament.errors import LabError

_LOG_LINES = 200


@dataclass(frozen=True)
class ServerStatus:
    name: str
    number: int | None  # in the persistent pool; None for a run's own
    image: str
    state: str  # Docker's status, such as "running" or "exited"
    in_use: bool
    address: str
    cpu: float | None  # in cores, since the reading before
    memory_bytes: int | None


class Monitor:
    """Each method blocks, and raises DockerProblem with the cause and the fix."""

    def __init__(self) -> None:
        self._cpu: dict[str, tuple[float, float]] = {}  # by container: when it was read, and the seconds it had used

    def read(self) -> list[ServerStatus]:
        """Factorio servers only: a policy's container belongs to its match, and its log may hold secrets."""
        with docker_client() as api:
            pool = {member.name: member for member in persistent_pool.members(api)}
            runs = [folder.name for folder in state_folder("runs").glob("*/*")]
            others = [found["Names"][0].removeprefix("/") for owner in runs for found in owned_by(api, owner)]
            described = [(name, inspect(api, name)) for name in [*pool, *sorted(others)]]
            return [
                self._reading(api, name, details, pool.get(name))
                for name, details in described
                if details and f"{RCON_PORT}/tcp" in (details["HostConfig"]["PortBindings"] or {})
            ]

    def log(self, server: ServerStatus) -> str:
        with docker_client() as api:
            return read_log(api, server.name, _LOG_LINES) if inspect(api, server.name) else ""

    def restart(self, server: ServerStatus) -> None:
        with closing(_lease(server)), docker_client() as api:
            api.restart(server.name, timeout=0)

    def remove(self, server: ServerStatus) -> None:
        with closing(_lease(server)), docker_client() as api:
            remove(api, server.name)

    def _reading(self, api: Docker, name: str, details: Details, member: persistent_pool.Member | None) -> ServerStatus:
        state, port = details["State"]["Status"], published_port(details)
        cpu, memory = self._usage(api, name) if state == "running" else (None, None)
        address = f"{LOOPBACK}:{port}" if port else ""
        number, in_use = (member.number, member.in_use) if member else (None, True)
        return ServerStatus(name, number, details["Config"]["Image"], state, in_use, address, cpu, memory)

    def _usage(self, api: Docker, name: str) -> tuple[float | None, int | None]:
        try:
            stats = api.stats(name, stream=False, one_shot=True)  # Docker's own second sample would take a second
        except NotFound:
            return None, None
        now, used = time.monotonic(), stats["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9
        before, self._cpu[name] = self._cpu.get(name), (now, used)
        cpu = (used - before[1]) / (now - before[0]) if before and used >= before[1] else None
        return cpu, stats["memory_stats"].get("usage")


def _lease(server: ServerStatus) -> Lease:
    """Keeps a match from taking the server meanwhile."""
    if server.number is None:
        raise LabError("This server belongs to a run, which removes it when it ends. Stop that run instead.")
    try:
        return Lease(persistent_pool.folder() / server.name)
    except BlockingIOError:
        raise LabError(f"A match is playing on server {server.number}. Wait for it, or stop its run.") from None
