"""One run's use of Docker. The containers that it creates are removed when it ends."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from lab.containers.daemon import DOCKER_ERRORS, Details, Docker, docker_client, reason
from lab.containers.names import container_name
from lab.containers.state import Lease, state_folder
from lab.containers.threads import detached
from lab.process.child import Child
from tournament.errors import HostFault

T = TypeVar("T")

ALIVE = "alive"  # the file in a run's folder that is locked while the run lasts
_THREADS = 8


class DockerSession:
    def __init__(self, api: Docker, info: Details) -> None:
        self.api, self.info = api, info
        self.owner = f"run-{secrets.token_hex(4)}"
        # One folder for each engine, so that a crashed run's containers are looked for on the right one.
        self.folder = state_folder("runs", _engine_key(info), self.owner)
        self._alive = Lease(self.folder / ALIVE)
        self._alive.leave_note(self.owner)
        self._threads = ThreadPoolExecutor(_THREADS)
        self._reaper = Child("-m", "lab.containers.reaper", str(self.folder))

    @classmethod
    async def open(cls) -> "DockerSession":
        return cls(*await detached(_connect_and_describe))

    def name(self, part: object) -> str:
        return container_name(self.owner, part)

    def begin(self, job: Callable[[], T]) -> Future[T]:
        """Start a job that talks to Docker. `close` waits for it, so nothing is made after the clean-up."""
        return self._threads.submit(job)

    async def call(self, job: Callable[[], T]) -> T:
        try:
            return await asyncio.wrap_future(self.begin(job))
        except DOCKER_ERRORS as error:
            raise HostFault(f"Docker failed: {reason(error)}") from None

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        self._threads.shutdown()
        with suppress(OSError):  # it has exited, since Docker did not answer
            self._reaper.socket.send(b".")
        self._reaper.close()
        self._alive.close()
        self.api.close()


def _engine_key(info: Details) -> str:
    return "".join(filter(str.isalnum, info.get("ID") or "engine"))[:16]


def _connect_and_describe() -> tuple[Docker, Details]:
    with docker_client() as api:  # a closed client opens its connections again as it needs them
        return api, api.info()
