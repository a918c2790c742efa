"""Where seats get their worlds: the embedded engine, Docker containers, or servers that already run."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Protocol

from lab.containers.names import FLE_IMAGE, is_image_name
from lab.containers.on_demand import DockerOnDemand
from lab.containers.waiting import Notify
from lab.games.factorio.external_servers import ExternalServers, parse_addresses
from lab.seat import Server
from lab.text import say
from tournament.errors import ConfigError, unknown

EMBEDDED, DOCKER = "embedded", "docker"
SERVERS_VARIABLE = "COGAME_FACTORIO_SERVERS"


def settle_world(text: str) -> str:
    """The one spelling of a world's name, by which results are told apart. Raises ConfigError at `world`."""
    text = text.strip()
    if text.casefold() in (EMBEDDED, DOCKER):
        return text.casefold()
    if ":" not in text:
        raise ConfigError("world", unknown("world", text, [EMBEDDED, DOCKER, "docker:IMAGE", "HOST:PORT,..."]))
    if (image := _image_of(text)) is None:
        return ",".join(parse_addresses(text, "world"))
    if not is_image_name(image):
        raise ConfigError("world", f"{image!r} is no image's name. One looks like {FLE_IMAGE}.")
    return DOCKER if image == FLE_IMAGE else f"{DOCKER}:{image}"


def world_in(environment: Mapping[str, str]) -> str | None:
    """The running servers that the environment names, if it names any."""
    text = environment.get(SERVERS_VARIABLE, "").strip()
    return ",".join(parse_addresses(text, SERVERS_VARIABLE)) if text else None


def choose_world(asked: str | None) -> str:
    return settle_world(asked) if asked else world_in(os.environ) or EMBEDDED


def unused_servers(world: str) -> list[str]:
    """A notice, if the environment names servers and this world is another."""
    unused = world_in(os.environ) not in (None, world)
    return [f"{SERVERS_VARIABLE} is set but not used, since this run asks for the world {world}."] if unused else []


class _ServerSource(Protocol):
    async def prepare(self, seats: int, notify: Notify) -> None: ...

    def lend(self, count: int, notify: Notify) -> AbstractAsyncContextManager[Sequence[Server | None]]: ...


class Worlds:
    """One process's worlds. Each `notify` is told what the call is waiting for, such as an image's download."""

    def __init__(self) -> None:
        self.docker = DockerOnDemand()
        self._sources: dict[str, _ServerSource] = {}
        self._preparing = asyncio.Lock()

    async def prepare(self, world: str, seats: int, notify: Notify = say) -> None:
        """Once for each world, raise LabError unless matches can be played on it."""
        async with self._preparing:
            if world != EMBEDDED and world not in self._sources:
                source = await self._source(world)
                await source.prepare(seats, notify)
                self._sources[world] = source

    @asynccontextmanager
    async def seats(self, world: str, count: int, notify: Notify = say) -> AsyncIterator[Sequence[Server | None]]:
        """Wait for a server for each seat, which no other seat has meanwhile. None is the embedded engine."""
        await self.prepare(world, count, notify)
        source = self._sources.get(world)
        async with source.lend(count, notify) if source else nullcontext([None] * count) as servers:
            yield servers

    async def close(self) -> None:
        await self.docker.close()

    async def _source(self, world: str) -> _ServerSource:
        if (image := _image_of(world)) is None:
            return ExternalServers(world.split(","))
        from lab.containers.pool import ContainerPool

        return ContainerPool(await self.docker(), image)


def _image_of(world: str) -> str | None:
    kind, colon, image = world.partition(":")
    if kind.casefold() != DOCKER or image.partition(",")[0].strip().isdecimal():  # a host may be named docker
        return None
    return image if colon else FLE_IMAGE
