"""The player socket: connecting, reconnecting within bounds, and passing messages to a session."""

import asyncio
import json
from contextlib import suppress
from http import HTTPStatus

import aiohttp

from players._harness.log import log
from players._harness.policy import Decided, Json
from players._harness.session import Session

PROTOCOL = "cogame.factorio.v1"
HANDSHAKE_SECONDS = 30

# How long to go on retrying without being shown a new step.
PATIENCE_AT_START = 20.0  # the server may still be coming up
PATIENCE_MID_GAME = 5.0
PATIENCE_FOR_BUSY_SLOT = 45.0  # the server needs a missed ping to notice that our old socket is gone


class PlayerError(Exception):
    """The policy cannot play at all: no URL, a refused token, or no server."""


async def play(session: Session, url: str) -> Json:
    """Play until `done` and return its results, or `{}` if the server goes away in mid-game."""
    waited = 0.0
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=HANDSHAKE_SECONDS)) as http:
        while True:
            step_before = session.step
            patience = PATIENCE_AT_START if session.step is None else PATIENCE_MID_GAME
            # aiohttp's own messages quote the URL, token included, so none of them is passed on.
            try:
                async with http.ws_connect(url, max_msg_size=0) as socket:
                    result = await _converse(session, socket)
                if result is not None:
                    return result
                trouble = "the server closed the connection"
            except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
                raise PlayerError("the game's URL must look like ws://HOST:PORT/player?slot=N&token=T") from None
            except aiohttp.WSServerHandshakeError as refusal:
                if refusal.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                    raise PlayerError("the server refused the slot or token in the game's URL") from None
                trouble = f"the server answered HTTP {refusal.status}"
                if refusal.status == HTTPStatus.CONFLICT:
                    trouble, patience = "the slot is already connected", PATIENCE_FOR_BUSY_SLOT
            except (aiohttp.ClientError, OSError) as error:
                trouble = f"the server cannot be reached ({type(error).__name__})"

            if session.step != step_before:
                waited = 0.0
            elif waited >= patience:
                if session.step is None:
                    raise PlayerError(f"gave up after {waited:.0f} s: {trouble}")
                log(f"leaving without results: {trouble}")
                return {}
            pause = min(max(waited, 0.05), 1.0)
            waited += pause
            await asyncio.sleep(pause)


async def _converse(session: Session, socket: aiohttp.ClientWebSocketResponse) -> Json | None:
    # Replies go out from their own task, because aiohttp answers pings only while the socket is being read.
    replies: list[asyncio.Task[None]] = []
    try:
        async for frame in socket:
            match _decode(frame):
                case {"type": "welcome"} as welcome:
                    if welcome.get("protocol", PROTOCOL) != PROTOCOL:
                        raise PlayerError(f"the server speaks {welcome['protocol']!r}, not {PROTOCOL}")
                    session.welcomed(welcome)
                case {"type": "observation", "step": int(step), "observation": dict()} as message:
                    replies.append(asyncio.create_task(_reply(socket, step, session.answer(message))))
                case {"type": "done", "result": dict(result)}:
                    return result
    finally:
        for reply in replies:
            reply.cancel()
    return None


def _decode(frame: aiohttp.WSMessage) -> Json:
    if frame.type is aiohttp.WSMsgType.TEXT:
        with suppress(ValueError):
            if isinstance(message := json.loads(frame.data), dict):
                return message
    return {}


async def _reply(socket: aiohttp.ClientWebSocketResponse, step: int, answer: asyncio.Task[str]) -> None:
    code = await asyncio.shield(answer)
    extra = {"lab": code.decision} if isinstance(code, Decided) else {}  # the league ignores keys that it does not know
    with suppress(ConnectionError):  # the next connection sends it again
        await socket.send_json({"type": "program", "step": step, "code": code, **extra})
