"""A policy's stdout and stderr as a file of bounded size, free of secrets."""

from contextlib import suppress
from pathlib import Path

from lab.policy.redaction import Redactor

HEAD_BYTES = 768 * 1024
TAIL_BYTES = 256 * 1024
RECENT_BYTES = 64 * 1024


class PolicyLog:
    """The start is written as it comes. Past the cap only the end is kept, since that holds the crash."""

    def __init__(self, path: Path, redactor: Redactor) -> None:
        self._file = path.open("wb", buffering=0)
        self._redactor = redactor
        self._held = b""
        self._total = 0
        self._tail = bytearray()
        self._taken = 0

    def write(self, data: bytes) -> None:
        safe, self._held = self._redactor.stream(self._held + data)
        self._keep(safe)

    def take_recent(self) -> str:
        """The end of what was written since the last call."""
        size = min(self._total - self._taken, RECENT_BYTES)
        self._taken = self._total
        return self._tail[len(self._tail) - size :].decode(errors="replace")

    def close(self) -> None:
        self._keep(self._held)
        if (unwritten := self._total - HEAD_BYTES) > TAIL_BYTES:
            self._store(f"\n[lab] {unwritten - TAIL_BYTES:,} bytes left out\n".encode())
        if unwritten > 0:
            self._store(bytes(self._tail[-unwritten:]))
        self._file.close()

    def _keep(self, data: bytes) -> None:
        if self._total < HEAD_BYTES:
            self._store(data[: HEAD_BYTES - self._total])
        self._total += len(data)
        self._tail += data
        del self._tail[:-TAIL_BYTES]

    def _store(self, data: bytes) -> None:
        with suppress(OSError):  # a full disk is reported when the replay is written
            self._file.write(data)
