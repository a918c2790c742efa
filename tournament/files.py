"""Writing a file so that it appears whole or not at all, whenever the process or the machine stops."""

import os
from pathlib import Path

PARTIAL = ".partial"  # ends the name of a file that is still being written


def write_whole(path: Path, data: bytes) -> None:
    partial = Path(f"{path}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
