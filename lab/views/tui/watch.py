"""Notices when a file that the open tournament depends on is saved."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from pathlib import Path

_SECONDS_BETWEEN_LOOKS = 0.2

Stamp = tuple[int, int] | None


async def saves(files: Callable[[], Iterable[Path]]) -> AsyncIterator[None]:
    """Yields once the files have changed and then kept still, since an editor may save in several writes."""
    known: dict[Path, Stamp] = {}
    changed = False
    while True:
        now = await asyncio.to_thread(_stamps, known, files)
        changing = any(now[path] != stamp for path, stamp in known.items())
        if changed and not changing:
            yield
        known, changed = now, changing
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def _stamps(known: Iterable[Path], files: Callable[[], Iterable[Path]]) -> dict[Path, Stamp]:
    """A file stays watched while a half-written policy no longer leads to it."""
    return {path: _stamp(path) for path in {*known, *files()}}


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
