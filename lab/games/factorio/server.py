"""The game's sockets on aiohttp. The rules are in steps.py."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial

from aiohttp import WebSocketError, WSCloseCode, WSMessage, WSMsgType, web

from lab.games.factorio import wire
from lab.games.factorio.connection import Outbox, PlayerConnection
from lab.games.factorio.episode import Episode
from lab.policy.tokens import authorised_slot

PING_SECONDS = 20.0
CLOSE_SECONDS = 0.25
MAX_FRAME_BYTES = 4 * 2**20  # room for the longest program with every character escaped


@asynccontextmanager
async def listening(routes: Iterable[web.RouteDef], host: str, port: int) -> AsyncIterator[int]:
    """Serve `routes` and /healthz, and yield the port."""
    # aiohttp's ping timers keep a closed socket's app for 20 s, so the app must not keep the handlers and their match.
    handlers = {(route.method, route.path): route.handler for route in (web.get("/healthz", _healthy), *routes)}

    async def handle(key: tuple[str, str], request: web.Request) -> web.StreamResponse:
        return await handlers[key](request)

    app = web.Application()
    app.add_routes([web.route(*key, partial(handle, key)) for key in handlers])
    # No access log: it would hold the tokens.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=CLOSE_SECONDS)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
        handlers.clear()


def player_route(episode: Episode) -> web.RouteDef:
    async def player(request: web.Request) -> web.StreamResponse:
        connection = episode.connections[authorised_slot(request, episode.config.tokens)]
        if not connection.vacant.is_set():
            raise web.HTTPConflict(text="This slot is already connected.")
        socket = socket_for(request)
        try:
            return await converse(request, socket, connection.connect(), lambda frame: _pass_on(frame, connection))
        finally:
            connection.disconnect()

    return web.get("/player", player)


def game_routes(episode: Episode) -> list[web.RouteDef]:
    """The players' socket, and the spectators'."""

    async def spectator(request: web.Request) -> web.StreamResponse:
        socket, outbox = socket_for(request), episode.watch()
        try:
            return await converse(request, socket, outbox, lambda frame: None)
        finally:
            episode.unwatch(outbox)

    return [player_route(episode), web.get("/global", spectator)]


async def _healthy(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


def socket_for(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(
        heartbeat=PING_SECONDS, timeout=CLOSE_SECONDS, max_msg_size=MAX_FRAME_BYTES, compress=False
    )
    if not socket.can_prepare(request):
        raise web.HTTPBadRequest(text="This address takes a WebSocket connection.")
    return socket


async def converse(
    request: web.Request, socket: web.WebSocketResponse, outbox: Outbox, on_frame: Callable[[WSMessage], None]
) -> web.WebSocketResponse:
    await socket.prepare(request)
    sender = asyncio.create_task(_send_all(outbox, socket))
    try:
        async for frame in socket:
            on_frame(frame)
        outbox.put_nowait(None)
        await asyncio.wait([sender], timeout=CLOSE_SECONDS)
    finally:
        sender.cancel()
    return socket


async def _send_all(outbox: Outbox, socket: web.WebSocketResponse) -> None:
    with suppress(ConnectionError):
        while (frame := await outbox.get()) is not None:
            await socket.send_str(frame)
        await socket.close()


def _pass_on(frame: WSMessage, connection: PlayerConnection) -> None:
    if frame.type is WSMsgType.TEXT:
        connection.receive(frame.data)
    elif isinstance(frame.data, WebSocketError) and frame.data.code == WSCloseCode.MESSAGE_TOO_BIG:
        connection.answer(wire.malformed(f"is larger than {MAX_FRAME_BYTES:,} bytes"))
