"""Lends Factorio containers to matches: the persistent pool's if it can seat them, else the run's own."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lab.containers import persistent_pool
from lab.containers.container_spec import ContainerSpec, platform_of
from lab.containers.factorio import OVER_CAPACITY, FactorioContainer, capacity, make_all_ready
from lab.containers.images import pull_if_absent
from lab.containers.names import FLE_IMAGE
from lab.containers.session import DockerSession
from lab.containers.state import lease_some
from lab.containers.threads import detached
from lab.containers.waiting import Notify, ServerQueue
from lab.seat import Server
from tournament.errors import HostFault, LabError


class ContainerPool:
    def __init__(self, session: DockerSession, image: str) -> None:
        self._session = session
        self._spec = ContainerSpec(image, platform_of(session.info), session.owner, secrets.token_hex(16))
        self._queue = ServerQueue()

    async def prepare(self, seats: int, notify: Notify) -> None:
        session, spec = self._session, self._spec
        loop = asyncio.get_running_loop()

        def from_thread(message: str) -> None:
            loop.call_soon_threadsafe(notify, message)

        await detached(lambda: pull_if_absent(session.api, spec.image, spec.platform, from_thread))
        if seats > (most := capacity(session.info)):
            notify(OVER_CAPACITY.format(most))
        # The first match's servers start now, so that an image that cannot run stops everything at once.
        async with self._queue.turn(lambda: self._take(seats), notify) as containers:
            try:
                await make_all_ready(containers)
            except HostFault as fault:
                raise LabError(f"{fault}\nCheck that the image holds Factorio 1.1, as {FLE_IMAGE} does.") from None
            finally:
                for container in containers:
                    container.release()

    @asynccontextmanager
    async def lend(self, count: int, notify: Notify) -> AsyncIterator[list[Server]]:
        """Wait for `count` free servers, each with a new world."""
        async with self._queue.turn(lambda: self._take(count), notify) as containers:
            completed = False
            try:
                servers = await make_all_ready(containers)
                for container in containers:
                    container.mark_used()
                yield servers
                completed = True
            finally:
                for container in containers:
                    # An interrupted run removes its own containers next, so restarting them would only delay it.
                    if completed or container.outlives_run:
                        container.restart_and_release()
                    else:
                        container.release()

    async def _take(self, count: int) -> list[FactorioContainer]:
        session, spec = self._session, self._spec
        members = await session.call(lambda: persistent_pool.members(session.api))
        names = [member.name for member in members if member.image == spec.image]
        if len(names) >= count:
            folder, spec = persistent_pool.folder(), persistent_pool.container_spec(spec.image, spec.platform)
        else:
            folder, names = session.folder, [session.name(n + 1) for n in range(max(count, capacity(session.info)))]
        return [FactorioContainer(session, spec, lease) for lease in lease_some(folder, names, count)]
