"""What the working folder holds for the lab: policies, configs, runs and replays."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lab.replay.reader import replay_at
from lab.replay.schema import FORMAT
from lab.text import run_title
from tournament.errors import LabError
from tournament.run_folder.reader import MANIFEST, RESULTS, StoredRun

_DEPTH = 2
_MOST_FILES = 5_000  # the app may be started in a home folder
_HEAD_BYTES = 256_000
_SKIPPED = {"__pycache__", "node_modules", "site-packages", "venv", "tests"}
_STARTS_POLICY = re.compile(rb"main_for\(|run_policy_main\(|COWORLD_PLAYER_WS_URL")


class HistoryEntry(NamedTuple):
    path: Path
    when: datetime
    name: str
    detail: str


def found_policies(folder: Path) -> list[Path]:
    """Python files that start a policy when run. They are read, never imported."""
    texts = ((file, _head(file)) for file in _files(folder) if file.suffix == ".py" and file.name[0] != "_")
    return [file for file, text in texts if b"__main__" in text and _STARTS_POLICY.search(text)]


def found_configs(folder: Path) -> list[Path]:
    return [file for file in _files(folder) if file.suffix == ".toml" and b"[[players]]" in _head(file)]


def found_history(folder: Path) -> list[HistoryEntry]:
    """Runs, and replays that are in no run, the newest first."""
    found = []
    for file in _files(folder):
        with suppress(OSError):
            when = datetime.fromtimestamp(file.stat().st_mtime)
            if file.name == MANIFEST and b"cogame-lab-run" in _head(file):
                found.append(HistoryEntry(file.parent, when, *_describe(StoredRun(file.parent))))
            elif replay_at(file) and FORMAT.encode() in _head(file):
                found.append(HistoryEntry(file, when, file.stem, "replay"))
    return sorted(found, key=lambda past: past.when, reverse=True)


def _describe(run: StoredRun) -> tuple[str, str]:
    try:
        plan = run.plan()
    except LabError:
        return run.path.name, "damaged"
    played = sum((run.match_folder(planned.id) / RESULTS).exists() for planned in plan.matches)
    return run_title(plan), f"{played:,}/{len(plan.matches):,}"


def _files(folder: Path) -> Iterator[Path]:
    return islice(_walk(folder), _MOST_FILES)


def _walk(folder: Path) -> Iterator[Path]:
    """A run folder yields only its manifest."""
    for parent, folders, names in os.walk(folder):
        is_run = MANIFEST in names and "matches" in folders
        deepest = is_run or len(Path(parent).relative_to(folder).parts) >= _DEPTH
        folders[:] = [] if deepest else sorted(name for name in folders if name[0] != "." and name not in _SKIPPED)
        yield from (Path(parent, name) for name in ([MANIFEST] if is_run else sorted(names)))


def _head(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():  # opening a pipe would wait for ever
            with file.open("rb") as opened:
                return opened.read(_HEAD_BYTES)
    return b""
