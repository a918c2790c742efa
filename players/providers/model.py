"""One player's model: each question is metered, retried where that can help, and ended at its deadline."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from itertools import count
from typing import TypeVar

from ..clock import running_time, use_for_event_loop
from .clients import Json, Messages, OpenAI
from .errors import diagnose, pause_after
from .meter import Meter, Unmetered
from .outcomes import Completion, ModelFailure, Usage, no_usage
from .settings import Settings, check_client

T = TypeVar("T")

BYTES_PER_TOKEN = 3  # on the low side, so that a reservation covers its call


class Model:
    def __init__(self, settings: Settings, meter: Meter | None = None) -> None:
        """Slow, as it imports the client. Raises SettingsError if that is not installed."""
        check_client(settings)
        self.settings = settings
        self._meter = meter or Unmetered()
        self._api = Messages(settings) if settings.client == "anthropic" else OpenAI(settings)
        self._usage = no_usage()
        self._rejection: ModelFailure | None = None

    async def chat(self, system: Sequence[str], messages: Sequence[Json], seconds: float) -> Completion:
        """`system` is in parts, the most widely shared first. Raises ModelFailure."""
        return await self._ask(lambda: self._api.chat(system, messages), [system, messages], seconds)

    async def respond(self, request: Json, seconds: float) -> Json:
        """One turn on OpenAI's Responses API. Raises ModelFailure."""
        api = self._api
        if not isinstance(api, OpenAI):
            raise ModelFailure("http", f"{self.settings.label} does not speak the Responses API.", lasting=True)
        return await self._ask(lambda: api.respond(request), request, seconds)

    def take_usage(self) -> Usage:
        """What was spent since the last time."""
        usage, self._usage = self._usage, no_usage()
        return usage

    async def close(self) -> None:
        await self._api.client.close()

    async def _ask(self, send: Callable[[], Awaitable[tuple[T, Usage]]], request: object, seconds: float) -> T:
        if self._rejection:
            raise self._rejection
        estimate = len(json.dumps(request)) // BYTES_PER_TOKEN + self.settings.max_output_tokens
        use_for_event_loop()
        try:
            async with asyncio.timeout(seconds):
                return await self._send_with_retries(send, estimate, running_time() + seconds)
        except TimeoutError:
            raise ModelFailure("timeout", f"{self.settings.label} did not answer within {seconds:.3g} s.") from None

    async def _send_with_retries(
        self, send: Callable[[], Awaitable[tuple[T, Usage]]], estimate: int, deadline: float
    ) -> T:
        tries = count(1)
        while True:
            await self._meter.reserve(estimate)  # a call that times out keeps it: the provider may bill for it
            self._usage["calls"] += 1
            try:
                reply, usage = await send()
            except Exception as error:  # the clients' own, botocore's, or one from reading a malformed reply
                await self._meter.refund(estimate)
                pause = pause_after(error, next(tries))
                if pause is None or running_time() + pause >= deadline:
                    raise await self._give_up(error) from None
                await asyncio.sleep(pause)
            else:
                for kind in ("input_tokens", "cached_tokens", "output_tokens"):
                    self._usage[kind] += usage[kind]
                if used := usage["input_tokens"] + usage["output_tokens"]:  # else the server does not count
                    await self._meter.refund(estimate - used)
                return reply

    async def _give_up(self, error: Exception) -> ModelFailure:
        detail, scope = diagnose(error, self.settings)
        failure = ModelFailure("http", detail, lasting=scope != "step")
        if failure.lasting:
            self._rejection = failure
        if scope == "run":
            await self._meter.bar(detail)
        return failure
