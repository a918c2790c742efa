"""Messages between a seat's processes: a JSON object and a text body, so that large text is sent as is."""

import json
import struct
from asyncio import StreamReader
from typing import Any

Message = dict[str, Any]

_SIZES = struct.Struct("!II")


def encode(message: Message, body: str = "") -> bytes:
    head, tail = json.dumps(message).encode(), body.encode(errors="surrogatepass")
    return _SIZES.pack(len(head), len(tail)) + head + tail


def _decode(head: bytes, tail: bytes) -> tuple[Message, str]:
    return json.loads(head), tail.decode(errors="surrogatepass")


async def receive_from(reader: StreamReader) -> tuple[Message, str]:
    head, tail = _SIZES.unpack(await reader.readexactly(_SIZES.size))
    return _decode(await reader.readexactly(head), await reader.readexactly(tail))
