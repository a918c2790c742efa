"""Where seats get their worlds: the embedded engine, Docker containers, or servers that already run."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Protocol

from lab.containers.names import FLE_IMAGE, is_image_name
from lab.games.factorio.external_servers import RunningServers, parse_addresses
from lab.seat import Server
from tournament.errors import ConfigError, unknown

if TYPE_CHECKING:
    from lab.containers.session import Session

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


def mention_unused_servers(world: str) -> None:
    if world_in(os.environ) not in (None, world):
        _say_once(f"{SERVERS_VARIABLE} is set but not used, since this run asks for the world {world}.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


_say_once = cache(say)


class _Source(Protocol):
    async def prepare(self, seats: int) -> None: ...

    def lend(self, count: int) -> AbstractAsyncContextManager[Sequence[Server | None]]: ...


class _Embedded:
    async def prepare(self, seats: int) -> None:
        pass

    def lend(self, count: int) -> AbstractAsyncContextManager[Sequence[None]]:
        return nullcontext([None] * count)


class Worlds:
    """One process's worlds. Docker is not imported, let alone reached, until something needs it."""

    def __init__(self, notify: Callable[[str], None] = say) -> None:
        self._notify = notify
        self._sources: dict[str, _Source] = {}
        self._session: Session | None = None
        self._preparing, self._connecting = asyncio.Lock(), asyncio.Lock()

    async def prepare(self, world: str, seats: int) -> None:
        """Once for each world, raise LabError unless matches can be played on it."""
        async with self._preparing:
            if world in self._sources:
                return
            mention_unused_servers(world)
            source = await self._source(world)
            await source.prepare(seats)
            self._sources[world] = source

    @asynccontextmanager
    async def seats(self, world: str, count: int) -> AsyncIterator[Sequence[Server | None]]:
        """Wait for a server for each seat, which no other seat has meanwhile. None is the embedded engine."""
        await self.prepare(world, count)
        async with self._sources[world].lend(count) as servers:
            yield servers

    async def docker(self) -> Session:
        from lab.containers.session import Session

        async with self._connecting:
            self._session = self._session or await Session.open()
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _source(self, world: str) -> _Source:
        if world == EMBEDDED:
            return _Embedded()
        if (image := _image_of(world)) is None:
            return RunningServers(world.split(","), self._notify)
        from lab.containers.pool import ContainerPool

        return ContainerPool(await self.docker(), image, self._notify)


def _image_of(world: str) -> str | None:
    kind, colon, image = world.partition(":")
    if kind.casefold() != DOCKER or image.partition(",")[0].strip().isdecimal():  # a host may be named docker
        return None
    return image if colon else FLE_IMAGE
