"""The persistent pool: Factorio containers that stay between runs, for `lab servers`."""

import hashlib
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lab.containers.container_spec import ContainerSpec, platform_of
from lab.containers.daemon import Docker, docker_client, inspect, owned_by, remove_all
from lab.containers.factorio import OVER_CAPACITY, FactorioContainer, capacity, make_all_ready, published_port, read_log
from lab.containers.images import pull_if_absent
from lab.containers.names import LOOPBACK, container_name
from lab.containers.session import DockerSession
from lab.containers.state import is_leased, lease_some, state_folder
from lab.containers.threads import detached
from lab.containers.waiting import Notify
from tournament.errors import LabError


@dataclass(frozen=True)
class Member:
    number: int
    name: str
    image: str
    state: str  # Docker's status, such as "running" or "exited"
    address: str | None

    @property
    def in_use(self) -> bool:
        return is_leased(folder() / self.name)


def folder() -> Path:
    return state_folder("standing")  # renaming it would lose the pools that are already running


def container_spec(image: str, platform: str) -> ContainerSpec:
    return ContainerSpec(image, platform, _owner(), _password())


def members(api: Docker) -> list[Member]:
    found = []
    for container in owned_by(api, _owner()):
        if details := inspect(api, container["Id"]):
            name, port = details["Name"].removeprefix("/"), published_port(details)
            address = f"{LOOPBACK}:{port}" if port else None
            number = int(name.rpartition("-")[2])
            found.append(Member(number, name, details["Config"]["Image"], details["State"]["Status"], address))
    return sorted(found, key=lambda member: member.number)


async def up(count: int | None, image: str, notify: Notify) -> None:
    """Grow the pool to `count` servers, or to what the machine can run, and wait until those not in use answer."""
    session = await DockerSession.open()
    containers = []
    try:
        present = await session.call(lambda: members(session.api))
        if others := {member.image for member in present} - {image}:
            raise LabError(f"The pool already runs {others.pop()}. End it first with `lab servers down`.")
        most = capacity(session.info)
        if count and count > most:
            notify(OVER_CAPACITY.format(most))
        spec = container_spec(image, platform_of(session.info))
        await detached(lambda: pull_if_absent(session.api, image, spec.platform, notify))
        for number in range(1, max(count or most, len(present)) + 1):
            for lease in lease_some(folder(), [container_name(spec.owner, number)], 1):
                containers.append(FactorioContainer(session, spec, lease))
        notify("Waiting for the servers to answer.")
        await make_all_ready(containers)
    finally:
        for container in containers:
            container.release()
        await session.close()


def listing() -> list[Member]:
    with docker_client() as api:
        return members(api)


def log(number: int, lines: int) -> str:
    with docker_client() as api:
        names = {member.number: member.name for member in members(api)}
        if number not in names:
            raise LabError(f"There is no server {number}. `lab servers ls` lists them; `lab servers up` starts some.")
        return read_log(api, names[number], lines)


def down(force: bool) -> int:
    """Remove the pool, and return how many servers it had."""
    with docker_client() as api:
        present = members(api)
        if not force and any(member.in_use for member in present):
            raise LabError("A run is playing on these servers. Wait for it, or use --force, which spoils its matches.")
        remove_all(api, _owner())
    (folder() / "password").unlink(missing_ok=True)
    return len(present)


def _owner() -> str:
    """Tells this user's pool from others on the same engine."""
    return "pool-" + hashlib.sha256(bytes(folder().resolve())).hexdigest()[:8]


def _password() -> str:
    path = folder() / "password"
    if not path.exists():
        # Only the user can read a temporary file. Linking it is atomic, so two runs end up with one password.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as temporary, suppress(FileExistsError):
            print(secrets.token_hex(16), file=temporary, flush=True)
            path.hardlink_to(temporary.name)
    return path.read_text().strip()
