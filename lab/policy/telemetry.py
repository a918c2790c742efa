"""Takes each policy's telemetry zip by HTTP PUT, so that it is redacted before it touches the disk."""

import asyncio
import io
import zipfile
import zlib
from pathlib import Path

from aiohttp import web

from lab.policy.redaction import Redactor
from lab.policy.tokens import authorised_slot

MAX_BYTES = 64 * 2**20  # packed and unpacked alike


class TelemetryUploads:
    def __init__(self, tokens: list[str], redactor: Redactor) -> None:
        self._tokens, self._redactor = tokens, redactor
        self._archives: dict[int, bytes] = {}
        self.route = web.put("/telemetry", self._take)

    def store(self, folder: Path) -> None:
        """Done apart from the upload, so that a full disk is the host's fault and not the policy's."""
        for slot, archive in self._archives.items():
            (folder / f"seat-{slot}.telemetry.zip").write_bytes(archive)

    async def _take(self, request: web.Request) -> web.Response:
        slot = authorised_slot(request, self._tokens)
        body = await request.clone(client_max_size=MAX_BYTES).read()
        try:
            self._archives[slot] = await asyncio.to_thread(_redact, body, self._redactor)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise web.HTTPBadRequest(text=f"Not a usable zip: {error}") from None
        return web.Response(status=204)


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
