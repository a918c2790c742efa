"""Messages between a seat's processes: a JSON object and a text body, so that large text is sent as is."""

import json
import socket
import struct
from asyncio import StreamReader
from typing import Any

Message = dict[str, Any]

_SIZES = struct.Struct("!II")
_SIZE_LIMIT = 16 << 20


def encode(message: Message, body: str = "") -> bytes:
    head, tail = json.dumps(message).encode(), body.encode(errors="surrogatepass")
    return _SIZES.pack(len(head), len(tail)) + head + tail


def _decode(head: bytes, tail: bytes) -> tuple[Message, str]:
    return json.loads(head.decode()), tail.decode(errors="surrogatepass")


async def receive_from(reader: StreamReader) -> tuple[Message, str]:
    head, tail = _SIZES.unpack(await reader.readexactly(_SIZES.size))
    return _decode(await reader.readexactly(head), await reader.readexactly(tail))


class Channel:
    """The blocking end of a socket pair. Raises EOFError or OSError once the other end is gone."""

    def __init__(self, connection: socket.socket):
        self.socket = connection
        self._incoming = connection.makefile("rb")

    def send(self, message: Message, body: str = "") -> None:
        self.socket.sendall(encode(message, body))

    def receive(self) -> tuple[Message, str]:
        """The next message, or ValueError for bytes that are none."""
        head, tail = _SIZES.unpack(self._read(_SIZES.size))
        if head + tail > _SIZE_LIMIT:
            raise ValueError(f"a message of {head + tail} bytes is too long")
        return _decode(self._read(head), self._read(tail))

    def close(self) -> None:
        self._incoming.close()
        self.socket.close()

    def _read(self, size: int) -> bytes:
        data = self._incoming.read(size)
        if len(data) < size:
            raise EOFError
        return data
