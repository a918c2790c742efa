"""The folder through which the lab and a hosted game pass the contract's files. It is no part of the run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lab.policy.redaction import Redactor
from tournament.errors import HostFault

Json = dict[str, Any]

CONFIG, RESULTS, REPLAY, FAILURE = "config.json", "results.json", "replay.json", "player-failure.json"
MAX_FILE_BYTES = 512 * 2**20

_VARIABLES = {
    "COGAME_CONFIG_URI": CONFIG,
    "COGAME_RESULTS_URI": RESULTS,
    "COGAME_SAVE_REPLAY_URI": REPLAY,
    "COGAME_PLAYER_FAILURE_URI": FAILURE,
}


@dataclass(frozen=True)
class ExchangeFolder:
    path: Path

    def size(self, name: str) -> int:
        """0 unless it is a plain file: a link made in a container would lead to a file of this machine's."""
        file = self.path / name
        return file.stat().st_size if file.is_file() and not file.is_symlink() else 0

    def read(self, name: str) -> bytes:
        if (size := self.size(name)) > MAX_FILE_BYTES:
            raise HostFault(f"the game's {name} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
        return (self.path / name).read_bytes() if size else b""

    def document(self, name: str, redactor: Redactor) -> Json | None:
        """None until the whole of a JSON object is there."""
        with suppress(ValueError, RecursionError):
            if isinstance(document := json.loads(redactor.data(self.read(name))), dict):
                return document
        return None


@contextmanager
def exchange(config: Json) -> Iterator[ExchangeFolder]:
    # The outer folder keeps other users out; the inner one admits whichever user a container runs as.
    with TemporaryDirectory(prefix="lab-game-", ignore_cleanup_errors=True) as private:
        path = Path(private, "coworld")
        path.mkdir()
        path.chmod(0o777)
        (path / CONFIG).write_text(json.dumps(config))
        (path / CONFIG).chmod(0o644)
        yield ExchangeFolder(path)


def file_variables(folder: Path) -> dict[str, str]:
    """`folder` is the exchange as the game sees it."""
    return {variable: (folder / name).as_uri() for variable, name in _VARIABLES.items()}
