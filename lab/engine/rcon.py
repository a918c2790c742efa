"""The engine as an RCON server. Its clock follows real time, as a real server's does."""

import asyncio
import hmac
import logging
import struct
import time
from collections.abc import Callable
from contextlib import suppress

from lab.engine.server import Engine

_RESPONSE, _COMMAND, _LOGIN_RESPONSE, _LOGIN = 0, 2, 2, 3
_LENGTH, _HEAD = struct.Struct("<i"), struct.Struct("<ii")
_LARGEST_LOGIN, _LARGEST_COMMAND = 4096, 16 << 20
_IDLE_SECONDS = 0.05  # between catch-ups while no command comes
_LONGEST_LAG = 2.0  # seconds; a server that cannot keep up runs slow, as the real one does

log = logging.getLogger(__name__)


class WallClockEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._caught_up_at = time.monotonic()
        self._ticks_owed = 0.0

    def catch_up(self) -> None:
        now = time.monotonic()
        self._ticks_owed += min(now - self._caught_up_at, _LONGEST_LAG) * 60 * self._engine.speed
        self._caught_up_at = now
        ticks, self._ticks_owed = divmod(self._ticks_owed, 1)
        self._engine.advance(int(ticks))

    async def command(self, text: str) -> str:
        """Waits for the next tick, as the game does. A client that polls for a path relies on it."""
        self.catch_up()
        await asyncio.sleep((1 - self._ticks_owed) / (60 * max(1, self._engine.speed)))
        self.catch_up()
        reply = self._engine.command(text)
        for fault in self._engine.take_faults():
            log.warning("%s", fault)
        return f"{reply}\n" if reply else ""


async def serve(served: Engine, bind: str, port: int, password: str, on_ready: Callable[[int], None]) -> None:
    """Serves one world to any number of clients, until cancelled."""
    engine = WallClockEngine(served)
    clients: set[asyncio.StreamWriter] = set()

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        clients.add(writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await _converse(engine, password, reader, writer)
        clients.remove(writer)
        writer.close()

    server = await asyncio.start_server(talk, bind, port)
    try:
        on_ready(server.sockets[0].getsockname()[1])
        while True:
            await asyncio.sleep(_IDLE_SECONDS)
            engine.catch_up()
    finally:
        server.close()
        for writer in clients:
            writer.close()


async def _converse(
    engine: WallClockEngine, password: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    number, kind, body = await _read_packet(reader, _LARGEST_LOGIN)
    welcome = kind == _LOGIN and hmac.compare_digest(body, password.encode())
    writer.write(_packet(number if welcome else -1, _LOGIN_RESPONSE, ""))
    while welcome:
        number, kind, body = await _read_packet(reader, _LARGEST_COMMAND)
        reply = await engine.command(body.decode(errors="replace")) if kind == _COMMAND else ""
        writer.write(_packet(number, _RESPONSE, reply))
        await writer.drain()


async def _read_packet(reader: asyncio.StreamReader, largest: int) -> tuple[int, int, bytes]:
    (length,) = _LENGTH.unpack(await reader.readexactly(_LENGTH.size))
    if not _HEAD.size + 2 <= length <= largest:
        raise ConnectionAbortedError(f"An RCON packet of {length} bytes")
    packet = await reader.readexactly(length)
    number, kind = _HEAD.unpack_from(packet)
    return number, kind, packet[_HEAD.size : -2]


def _packet(number: int, kind: int, body: str) -> bytes:
    payload = _HEAD.pack(number, kind) + body.encode() + b"\0\0"
    return _LENGTH.pack(len(payload)) + payload
