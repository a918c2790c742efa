"""The player socket: connecting, reconnecting within bounds, and passing messages to a session."""

import asyncio
import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus

import aiohttp

from players._harness import protocol
from players._harness.log import log
from players._harness.policy import Decided, Json
from players._harness.session import Answer, Session
from players._harness.step_timer import queued_time

CONNECT_TIMEOUT_SECONDS = 20.0

# How long to go on retrying without being shown a new step.
RETRY_SECONDS_AT_START = 20.0  # the server may still be coming up
RETRY_SECONDS_MID_GAME = 5.0
RETRY_SECONDS_FOR_BUSY_SLOT = 45.0  # the server needs a missed ping to notice that our old socket is gone


class PlayerError(Exception):
    """The policy cannot play at all: no URL, a refused token, or no server."""


@dataclass
class Retries:
    """Failed connections since the last new step. They are limited by time, unless `max_attempts` is given."""

    max_attempts: int | None
    delay_seconds: float | None
    attempts: int = 0
    waited: float = 0.0

    def reset(self) -> None:
        self.attempts, self.waited = 0, 0.0

    async def wait_for_next(self, max_seconds: float) -> bool:
        """Count a failure and pause. False if no retry is left."""
        self.attempts += 1
        if self.waited >= max_seconds if self.max_attempts is None else self.attempts >= self.max_attempts:
            return False
        pause = min(max(self.waited, 0.05), 1.0) if self.delay_seconds is None else max(self.delay_seconds, 0.001)
        self.waited += pause
        await asyncio.sleep(pause)
        return True


async def play(session: Session, url: str, retries: Retries) -> Json:
    """Play until `done` and return its results, or `{}` if the server goes away in mid-game."""
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=CONNECT_TIMEOUT_SECONDS)) as http:
        while True:
            step_before = session.step
            max_seconds = RETRY_SECONDS_AT_START if session.step is None else RETRY_SECONDS_MID_GAME
            # aiohttp's own messages quote the URL, token included, so none of them is passed on.
            try:
                async with http.ws_connect(url, max_msg_size=0) as socket:
                    result = await _exchange_messages(session, socket)
                if result is not None:
                    return result
                trouble = "the server closed the connection"
            except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
                raise PlayerError("the game's URL must look like ws://HOST:PORT/player?slot=N&token=T") from None
            except aiohttp.WSServerHandshakeError as refusal:
                trouble = f"the server answered HTTP {refusal.status}"
                if refusal.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                    if session.step is None:
                        raise PlayerError(f"{trouble}: it refused the slot or token in the game's URL") from None
                    break  # the token was good before, so the episode is over
                if refusal.status == HTTPStatus.CONFLICT:
                    trouble, max_seconds = "the slot is already connected", RETRY_SECONDS_FOR_BUSY_SLOT
            except (aiohttp.ClientError, OSError) as error:
                trouble = f"the server cannot be reached ({type(error).__name__})"

            if session.step != step_before:
                retries.reset()
            if not await retries.wait_for_next(max_seconds):
                break
    if session.step is None:
        raise PlayerError(f"giving up after {retries.attempts} attempts in {retries.waited:.0f} s: {trouble}")
    log(f"leaving without results: {trouble}")
    return {}


async def _exchange_messages(session: Session, socket: aiohttp.ClientWebSocketResponse) -> Json | None:
    # Replies go out from their own task, because aiohttp answers pings only while the socket is being read.
    replies: list[asyncio.Task[None]] = []
    try:
        async for frame in socket:
            queued_before = queued_time()
            match message := _decode(frame):
                case {"type": protocol.MSG_WELCOME}:
                    if message.get("protocol", protocol.PROTOCOL) != protocol.PROTOCOL:
                        raise PlayerError(f"the server speaks {message['protocol']!r}, not {protocol.PROTOCOL}")
                    session.welcomed(message)
                case {"type": protocol.MSG_OBSERVATION, "step": int(step)}:
                    observation, seconds = _object(message, "observation"), message.get("deadline_seconds")
                    answer = session.answer(step, observation, seconds, queued_time() - queued_before)
                    replies.append(asyncio.create_task(_reply(socket, step, answer)))
                case {"type": protocol.MSG_DONE}:
                    return _object(message, "result")
    finally:
        for reply in replies:
            reply.cancel()
    return None


def _decode(frame: aiohttp.WSMessage) -> Json:
    if frame.type is aiohttp.WSMsgType.TEXT:
        with suppress(ValueError), _collector_paused():
            if isinstance(message := json.loads(frame.data), dict):
                return message
    return {}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large observation has a hundred thousand objects, which the collector would go through again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _object(message: Json, key: str) -> Json:
    return value if isinstance(value := message.get(key), dict) else {}


async def _reply(socket: aiohttp.ClientWebSocketResponse, step: int, answer: asyncio.Task[Answer]) -> None:
    code, harness_noop, think_seconds, wait_seconds, queued_seconds = await asyncio.shield(answer)
    reply: Json = {"type": protocol.MSG_PROGRAM, "step": step, "code": code}
    # These keys are for the lab. The league ignores keys that it does not know.
    if think_seconds >= 1:  # Less is never charged.
        reply["think_seconds"] = round(think_seconds, 3)
    if wait_seconds:
        reply["wait_seconds"] = round(wait_seconds, 6)
    if queued_seconds >= 0.1:
        reply["queued_seconds"] = queued_seconds
    if isinstance(code, Decided):
        reply["lab"] = code.decision
    if harness_noop:
        reply["fallback"] = True
    with suppress(ConnectionError):  # the next connection sends it again
        await socket.send_json(reply)
