"""The run's budget as a policy reaches it: on the lab's game server, at the address in LAB_BUDGET_URL."""

from contextlib import suppress

import aiohttp

from players import clock
from players.client import Json
from players.providers import ModelFailure


class RunBudget:
    """Implements `players.providers.Meter`."""

    def __init__(self, url: str) -> None:
        self._url = url

    async def reserve(self, tokens: int) -> None:
        try:
            refusal = await self._post({"reserve": tokens})
        except aiohttp.ClientError:
            raise ModelFailure("budget", "The run's budget cannot be checked, so no call was made.") from None
        if refusal:
            raise ModelFailure(refusal["cause"], refusal["detail"], lasting=True)

    async def refund(self, tokens: int) -> None:
        with suppress(aiohttp.ClientError):
            await self._post({"refund": tokens})

    async def bar(self, detail: str) -> None:
        with suppress(aiohttp.ClientError):
            await self._post({"bar": detail})

    async def _post(self, entry: Json) -> Json | None:
        with clock.stopped():
            async with aiohttp.request("POST", self._url, json=entry, raise_for_status=True) as response:
                answer: Json | None = await response.json()
                return answer
