"""One player's model: each question is metered, retried where that can help, and over by its deadline."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from typing import TypeVar

from .clients import Json, Messages, OpenAI
from .meter import Meter, Unmetered
from .outcomes import ModelFailure, Usage, no_usage
from .settings import Settings, check_client

T = TypeVar("T")

BYTES_PER_TOKEN = 3  # on the low side, so that a reservation covers its call
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 8.0
TRIES = 4  # of a server that fails or cannot be reached; a rate limit is waited out until the deadline
DETAIL_LENGTH = 300


class Model:
    def __init__(self, settings: Settings, meter: Meter | None = None) -> None:
        """Slow, as it imports the client. Raises SettingsError if that is not installed."""
        check_client(settings)
        self.settings = settings
        self._meter = meter or Unmetered()
        self._api = Messages(settings) if settings.client == "anthropic" else OpenAI(settings)
        self._usage = no_usage()
        self._rejection: ModelFailure | None = None

    async def chat(self, system: Sequence[str], messages: Sequence[Json], seconds: float) -> str:
        """The reply's text. `system` is in parts, the most widely shared first. Raises ModelFailure."""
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
        try:
            async with asyncio.timeout(seconds):
                return await self._persist(send, estimate, time.monotonic() + seconds)
        except TimeoutError:
            raise ModelFailure("timeout", f"{self.settings.label} did not answer within {seconds:.3g} s.") from None

    async def _persist(self, send: Callable[[], Awaitable[tuple[T, Usage]]], estimate: int, deadline: float) -> T:
        tries = count(1)
        while True:
            await self._meter.reserve(estimate)  # a call that times out keeps it: the provider may bill for it
            self._usage["calls"] += 1
            try:
                reply, usage = await send()
            except Exception as error:  # the clients' own, botocore's, or whatever an odd reply sets off
                await self._meter.refund(estimate)
                pause = _pause_after(error, next(tries))
                if pause is None or time.monotonic() + pause >= deadline:
                    raise await self._give_up(error) from None
                await asyncio.sleep(pause)
            else:
                for kind in ("input_tokens", "cached_tokens", "output_tokens"):
                    self._usage[kind] += usage[kind]
                if used := usage["input_tokens"] + usage["output_tokens"]:  # else the server does not count
                    await self._meter.refund(estimate - used)
                return reply

    async def _give_up(self, error: Exception) -> ModelFailure:
        label, status = self.settings.label, _status(error)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # not its words, which quote part of the key
            detail = f"{label} rejected the credentials (HTTP {status}), so it is not asked again. Check the key."
        elif status == HTTPStatus.NOT_FOUND:
            detail = f"{label} was not found (HTTP 404), so it is not asked again. Check the model and the address."
        elif _is_out_of_credit(error):
            detail = f"{label} says that the account has no credit left, so it is not asked again."
        elif status:
            return ModelFailure("http", f"{label} answered HTTP {status}: {self._quote(error)}")
        elif _is_unreachable(error):
            return ModelFailure("http", f"{label} cannot be reached. Check the address, and that its server is up.")
        else:
            return ModelFailure("http", f"{label} gave no usable answer: {type(error).__name__}: {self._quote(error)}")
        self._rejection = ModelFailure("http", detail, lasting=True)
        await self._meter.bar(detail)
        return self._rejection

    def _quote(self, error: Exception) -> str:
        text = str(getattr(error, "body", None) or error)
        if self.settings.key:
            text = text.replace(self.settings.key, "[redacted]")
        return " ".join(text.split())[:DETAIL_LENGTH]


def _status(error: Exception) -> int:
    return int(getattr(error, "status_code", 0))


def _is_out_of_credit(error: Exception) -> bool:
    """OpenAI reports that as a rate limit, but no wait will end it."""
    return getattr(error, "code", None) == "insufficient_quota"


def _is_unreachable(error: Exception) -> bool:
    return any(kind.__name__ == "APIConnectionError" for kind in type(error).__mro__)  # each client has its own


def _pause_after(error: Exception, tries: int) -> float | None:
    """How long to wait before trying again, or None if that would not help."""
    status = _status(error)
    passing = (
        status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT or _is_unreachable(error)
    )
    if _is_out_of_credit(error) or not (status == HTTPStatus.TOO_MANY_REQUESTS or (passing and tries < TRIES)):
        return None
    pause = min(FIRST_PAUSE * 2.0 ** (tries - 1), LONGEST_PAUSE)
    with suppress(AttributeError, KeyError, ValueError):
        pause = max(pause, float(error.response.headers["retry-after"]))  # type: ignore[attr-defined]
    return pause
