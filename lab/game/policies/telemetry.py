"""Takes each policy's telemetry zip by HTTP PUT, so that it is redacted before it touches the disk."""

import asyncio
import io
import zipfile
import zlib
from pathlib import Path

from aiohttp import web

from lab.game.redaction import Redactor
from lab.game.server import authorised_slot

MAX_BYTES = 64 * 2**20  # packed and unpacked alike


def telemetry_route(tokens: list[str], folder: Path, redactor: Redactor) -> web.RouteDef:
    async def upload(request: web.Request) -> web.Response:
        path = folder / f"seat-{authorised_slot(request, tokens)}.telemetry.zip"
        body = await request.clone(client_max_size=MAX_BYTES).read()
        try:
            archive = await asyncio.to_thread(_redact, body, redactor)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise web.HTTPBadRequest(text=f"Not a usable zip: {error}") from None
        try:
            await asyncio.to_thread(path.write_bytes, archive)
        except OSError as error:
            raise web.HTTPInsufficientStorage(text=error.strerror) from None
        return web.Response(status=204)

    return web.put("/telemetry", upload)


def _redact(body: bytes, redactor: Redactor) -> bytes:
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(body)) as sent,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as kept,
    ):
        if sum(member.file_size for member in sent.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        for name in sent.namelist():
            kept.writestr(redactor.text(name), redactor.data(sent.read(name)))
    return buffer.getvalue()
