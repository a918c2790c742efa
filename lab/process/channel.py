"""Messages between the lab's processes: a JSON object and a text body, so that large text is sent as is."""

import json
import socket
import struct
import traceback
from asyncio import StreamReader
from typing import Any

Message = dict[str, Any]

_SIZES = struct.Struct("!II")
_SIZE_LIMIT = 16 << 20
_CRASHED = b'{"crashed": true}'
_CRASH_REPORT_CHARACTERS = 4_000


def frame(head: bytes, tail: bytes = b"") -> bytes:
    return _SIZES.pack(len(head), len(tail)) + head + tail


async def read_frame(reader: StreamReader) -> tuple[bytes, bytes]:
    head, tail = _SIZES.unpack(await reader.readexactly(_SIZES.size))
    return await reader.readexactly(head), await reader.readexactly(tail)


def encode(message: Message, body: str = "") -> bytes:
    return frame(json.dumps(message).encode(), body.encode(errors="surrogatepass"))


async def receive_from(reader: StreamReader) -> tuple[Message, str]:
    head, tail = await read_frame(reader)
    return json.loads(head.decode()), tail.decode(errors="surrogatepass")


class Channel:
    """The blocking end of a socket pair. Raises EOFError or OSError once the other end is gone."""

    def __init__(self, connection: socket.socket):
        self.socket = connection
        self._incoming = connection.makefile("rb")
        self.crash_report = ""  # the other end's, if it sent one before it ended

    def send(self, message: Message, body: str = "") -> None:
        self.socket.sendall(encode(message, body))

    def send_encoded(self, head: bytes, body: str) -> None:
        self.socket.sendall(frame(head, body.encode(errors="surrogatepass")))

    def receive(self) -> tuple[Message, str]:
        """The next message. Raises ValueError if the bytes are not a valid one."""
        head, body = self.receive_encoded()
        return json.loads(head.decode()), body

    def receive_encoded(self) -> tuple[bytes, str]:
        """The next message with its head as it came, for a caller who has a quicker encoding than JSON."""
        head, tail = _SIZES.unpack(self._read(_SIZES.size))
        if head + tail > _SIZE_LIMIT:
            raise ValueError(f"a message of {head + tail} bytes is too long")
        message, body = self._read(head), self._read(tail).decode(errors="surrogatepass")
        if message == _CRASHED:
            self.crash_report = body[-_CRASH_REPORT_CHARACTERS:]
            self._incoming.read(1)  # Until it has ended, so that its exit code is its own.
            raise EOFError
        return message, body

    def report_crash(self) -> None:
        """Send the traceback of the exception that is ending this process."""
        self.send_encoded(_CRASHED, traceback.format_exc())

    def send_bytes(self, message: Message, body: bytes) -> None:
        self.socket.sendall(frame(json.dumps(message).encode(), body))

    def receive_bytes(self) -> tuple[Message, bytes]:
        """The next message, of any size, so only from a process that is trusted."""
        head, tail = _SIZES.unpack(self._read(_SIZES.size))
        return json.loads(self._read(head).decode()), self._read(tail)

    def close(self) -> None:
        self._incoming.close()
        self.socket.close()

    def _read(self, size: int) -> bytes:
        data = self._incoming.read(size)
        if len(data) < size:
            raise EOFError
        return data
