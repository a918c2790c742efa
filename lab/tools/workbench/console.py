"""The app's console: one world at a time, on a fork server of its own."""

import asyncio
from contextlib import AsyncExitStack

from lab.seat import ForkServer
from lab.tools.workbench.opening import Opening
from lab.tools.workbench.world import LiveWorld


class Console:
    def __init__(self, *, confined: bool = True) -> None:
        self._confined = confined
        self._forks: ForkServer | None = None
        self._running, self._launching = AsyncExitStack(), asyncio.Lock()
        self.world = LiveWorld(self.warm_up, Opening().confined(confined))

    def start(self, opening: Opening) -> None:
        """Cancel any call to the present world first."""
        self.world.close()
        self.world = LiveWorld(self.warm_up, opening.confined(self._confined))

    async def warm_up(self) -> ForkServer:
        """Have FLE load meanwhile, for a world that may be asked for."""
        async with self._launching:
            if not self._forks:
                self._forks = await self._running.enter_async_context(ForkServer())
                self._forks.keep_to_one_core()
        return self._forks

    async def close(self) -> None:
        self.world.close()
        await self._running.aclose()
