"""State that the lab's processes share, such as which server is in use. Only the user can read its folder."""

import fcntl
import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_state_path

from tournament.errors import LabError


def state_folder(*parts: str) -> Path:
    root = Path(os.environ.get("LAB_STATE_DIR") or user_state_path("cogame-factorio-lab")).absolute()
    folder = root.joinpath(*parts)
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        fix = "Set LAB_STATE_DIR to a folder that you can write."
        raise LabError(f"Cannot make {folder}: {error.strerror}. {fix}") from None
    return folder


class Lease:
    """Exclusive use of a server, held as a lock on a file named after it. The lock ends with its process."""

    def __init__(self, path: Path) -> None:
        """Raises BlockingIOError if it is already held, by this process or another."""
        self.name = path.name
        self._file = path.open("a+")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self._file.close()
            raise

    @property
    def note(self) -> str:
        """What the last holder wrote."""
        self._file.seek(0)
        return self._file.read()

    def leave_note(self, text: str) -> None:
        self._file.truncate(0)
        self._file.write(text)
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def lease_some(folder: Path, names: Iterable[str], count: int) -> list[Lease]:
    """The first `count` that are free, or none: two matches that each held half would wait for ever."""
    leases: list[Lease] = []
    for name in names:
        try:
            leases.append(Lease(folder / name))
        except BlockingIOError:
            continue
        if len(leases) == count:
            return leases
    for lease in leases:
        lease.close()
    return []


def is_leased(path: Path) -> bool:
    try:
        Lease(path).close()
    except BlockingIOError:
        return True
    return False
