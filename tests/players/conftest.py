from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from lab.games.factorio.server import listening
from tests.seat.conftest import forks

__all__ = ["forks"]


@pytest.fixture
async def serve():
    """Start a scripted game: each connection is handed to the next of the given coroutine functions."""
    async with AsyncExitStack() as stack:

        async def start(*scripts, routes=(), **socket_options):
            remaining = list(scripts)

            async def player(request):
                script = remaining.pop(0) if remaining else 503
                if isinstance(script, int):
                    return web.Response(status=script)
                socket = web.WebSocketResponse(**socket_options)
                await socket.prepare(request)
                await script(socket)
                await socket.close()
                return socket

            all_routes = [web.get("/player", player), *routes]
            port = await stack.enter_async_context(listening(all_routes, "127.0.0.1", 0))
            return f"ws://127.0.0.1:{port}/player?slot=0&token=a-secret-token"

        yield start
