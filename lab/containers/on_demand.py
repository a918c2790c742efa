"""A Docker session that is opened only if something needs it. Until then the Docker SDK is not even imported."""

import asyncio
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lab.containers.session import DockerSession


class DockerOnDemand:
    def __init__(self) -> None:
        self._session: DockerSession | None = None
        self._opening = asyncio.Lock()

    async def __call__(self) -> "DockerSession":
        from lab.containers.session import DockerSession

        async with self._opening:
            self._session = self._session or await DockerSession.open()
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
