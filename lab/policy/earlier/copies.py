"""The folders in the cache that hold projects as they once were."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lab.seat.cache.store import cache_folder
from tournament.digest import digest
from tournament.run_folder.files import writing

_UNUSED_SECONDS = 30 * 24 * 3600


def cached_copy(identity: object, fill: Callable[[Path], None]) -> Path:
    """The folder for `identity`, which `fill` fills the first time. It appears whole or not at all."""
    copies = cache_folder() / "earlier"
    folder = copies / digest(identity)
    with writing(copies):
        if not folder.is_dir():
            copies.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            copies.mkdir(mode=0o700, exist_ok=True)
            _remove_unused(copies)
            with tempfile.TemporaryDirectory(dir=copies) as scratch:
                (partial := Path(scratch, "copy")).mkdir()
                fill(partial)
                with suppress(OSError):  # another process was first
                    partial.rename(folder)
        os.utime(folder)
    return folder


def link_to_today(folder: Path, project: Path, name: str) -> None:
    """Let the copy read a file that has no earlier version, such as a .env or a model's weights."""
    link = folder / name
    if not any(map(os.path.islink, (folder / parent for parent in Path(name).parents))):
        with suppress(FileExistsError, NotADirectoryError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(project / name)


def _remove_unused(copies: Path) -> None:
    for folder in copies.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(folder)
