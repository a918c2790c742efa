"""Reads a replay, the lab's or the league's."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from lab.replay.schema import FORMAT, SCENE_KEYS, VERSION, Replay
from tournament.errors import LabError
from tournament.run_folder.reader import MANIFEST, REPLAY

MAX_REPLAY_BYTES = 500_000_000


def replay_at(path: Path) -> Path | None:
    """The replay that a user means by `path`: a .json file, or that of a match's folder."""
    if os.path.isfile(path / REPLAY) and not os.path.exists(path / MANIFEST):  # noqa: PTH110, PTH113
        return path / REPLAY
    return path if path.suffix.lower() == ".json" else None


def read_replay(path: Path) -> Replay:
    try:
        if path.stat().st_size > MAX_REPLAY_BYTES:
            raise LabError(f"{path}: a replay may have at most {MAX_REPLAY_BYTES:,} bytes.")
        return decode_replay(path.read_bytes(), str(path))
    except OSError as error:
        raise LabError(f"{path}: cannot read this replay: {error.strerror}.") from None


def decode_replay(data: bytes, source: str) -> Replay:
    """`source` names the file in errors."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(data, type=Replay)
    # The slower standard parser also takes a byte order mark, and half of a surrogate pair in a program.
    try:
        document = json.loads(data, object_hook=_with_worlds_encoded)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise LabError(f"{source} is not a replay of Factorio. Give a match's replay.json.")
        if (version := document.get("version")) != VERSION:
            raise LabError(f"{source} is a replay of version {version!r}, and this lab reads version {VERSION}.")
        return msgspec.convert(document, Replay)
    except (ValueError, RecursionError) as error:
        raise LabError(f"{source} is not a replay, or is damaged ({error}). Give a match's replay.json.") from None


def _with_worlds_encoded(fields: dict[str, Any]) -> dict[str, Any]:
    keys = SCENE_KEYS if "step" in fields else ("world",) if "made" in fields else ("map", "details")
    return fields | {key: msgspec.Raw(msgspec.json.encode(fields[key])) for key in keys if key in fields}
