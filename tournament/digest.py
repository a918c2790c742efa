"""The parts of match ids and policy versions: digests of values and files, and a name made safe for a file."""

import hashlib
import json
import re
from pathlib import Path


def digest(value: object) -> str:
    """Stored runs resume by these, so the recipe is part of the run folder's format."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(path: str | Path) -> tuple[int, int] | None:
    """It changes when the file does, so it can key a cache of what the file holds. None if there is no such file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_size


def slug(text: str) -> str:
    """A short part of a file name that is safe on any file system."""
    return "_".join(re.findall(r"[a-z0-9]+", text.lower()))[:32] or "_"
