"""Keeps a run's versions of a process: its code as it can be found beforehand, with all that it went on to read."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tournament.config.model import Player
from tournament.digest import digest
from tournament.inputs.record import GAME, PATH_KINDS, UNKNOWN, Input, Inputs
from tournament.inputs.startup.sitecustomize import ABSENT, presence
from tournament.inputs.state import agree, current
from tournament.records import PlannedPlayer
from tournament.run_folder.files import locked, write_whole

VERSIONS = "versions"  # the folder, in a run folder

_SURELY_READ = ("file", "exists", "folder", "package")


class Version(Struct, frozen=True, kw_only=True):
    """A file of versions/."""

    name: str  # the player's, or GAME
    code: str  # the digest of what is known before it runs
    version: str  # as plans and match ids have it
    cwd: str
    start: str  # what is started, as seen from `cwd`: the same code in another folder has other files beside it
    inputs: Inputs = Inputs()


class Versions:
    """A version's inputs grow with each match. It ends when one of them changes, and returns when that is undone."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._chosen: dict[str, Version] = {}
        self.changed: dict[str, str] = {}  # for each name, an input that changed during this run

    def choose(self, name: str, code: str, process: Player) -> str:
        """The stored version whose inputs are all as they were, or else a new one."""
        start = os.path.relpath(process.file, process.cwd) if process.file else process.module or ""
        stored = [each for each in self.stored(name) if each.code == code]
        # One that was never played has no inputs yet, so it must come last.
        for version in sorted(stored, key=lambda each: -len(each.inputs.read)):
            if version.start == start and (inputs := _as_they_lie_now(version, process.cwd)):
                self._chosen[name] = replace(version, cwd=str(process.cwd), inputs=inputs)
                return version.version
        taken = {each.version for each in stored} | {label for player, label in self._planned if player == name}
        label = next(label for n in count() if (label := digest([code, n]) if n else code) not in taken)
        self._chosen[name] = Version(name=name, code=code, version=label, cwd=str(process.cwd), start=start)
        return label

    def stored(self, name: str) -> Iterator[Version]:
        for path in sorted((self._run / VERSIONS).glob(f"{digest(name)}-*.json")):
            with suppress(OSError, ValueError):  # a damaged one only means that its matches are played again
                yield msgspec.convert(json.loads(path.read_bytes()), Version)

    def code(self, name: str) -> str:
        return self._chosen[name].code

    def inputs(self, player: PlannedPlayer) -> Inputs:
        """All that a stored version is known to read."""
        return next((each.inputs for each in self.stored(player.name) if each.version == player.version), Inputs())

    def files_read(self, player: PlannedPlayer) -> dict[Path, str]:
        """The digest of each file that a stored version opened, or tried to, and did not write."""
        inputs = self.inputs(player)
        return {
            Path(each.name): each.value
            for each in inputs.read
            if each.kind == "file" and each.name not in inputs.written
        }

    def add(self, name: str, seen: Inputs) -> list[str]:
        """Add a match's inputs, unless one differs from what was read before: then `changed` has its name.

        Returns the files that changed meanwhile, and that the process may or may not have read.
        """
        chosen = self._chosen[name]
        with locked(self._run / VERSIONS):  # pytest's workers share a run folder
            version = next((each for each in self.stored(name) if each.version == chosen.version), chosen)
            inputs = _merged(version.inputs, seen)
            if isinstance(inputs, Input):
                self.changed[name] = inputs.name
                return []
            if inputs != version.inputs:
                self._write(replace(version, inputs=inputs))
        doubts = {each for each in inputs.read if each.kind == "nearby" and each.value == UNKNOWN}
        return sorted(each.name for each in doubts - {*version.inputs.read})

    def save(self) -> None:
        """Store the versions that were chosen."""
        with locked(self._run / VERSIONS):
            for version in self._chosen.values():
                if version not in self.stored(version.name):
                    self._write(version)

    def _write(self, version: Version) -> None:
        path = self._run / VERSIONS / f"{digest(version.name)}-{digest(version.version)}.json"
        write_whole(path, json.dumps(msgspec.to_builtins(version)).encode())

    @cached_property
    def _planned(self) -> set[tuple[str, str]]:
        """Names and versions. A plan may have one whose file is lost, or that was played before inputs were kept."""
        found = set()
        for path in (self._run / "run.json", *self._run.glob("history/*/run.json")):
            with suppress(OSError, ValueError, LookupError, TypeError):
                plan = json.loads(path.read_bytes())["plan"]
                found |= {(GAME, plan["engine"]), *((each["name"], each["version"]) for each in plan["players"])}
        return found


def _merged(earlier: Inputs, seen: Inputs) -> Inputs | Input:
    """Both together, or else an input that was read with two different values."""
    written = {*earlier.written, *seen.written}
    merged: dict[tuple[str, str], Input] = {}
    for each in (*earlier.read, *seen.read):
        first = merged.setdefault((each.kind, each.name), each)
        if each.name in written or first == each or agree(first, each.value, written):
            continue
        if each.kind in _SURELY_READ:
            return each
        merged[each.kind, each.name] = replace(each, value=UNKNOWN)
    return Inputs(tuple(sorted(_as_it_left_them(merged.values(), written))), tuple(sorted(written)))


def _as_it_left_them(inputs: Iterable[Input], written: set[str]) -> Iterator[Input]:
    """What it both reads and writes, such as a cache, is an input as it stands after the latest match."""
    for each in inputs:
        if each.name not in written or each.kind == "tree":
            yield each
        elif each.kind != "exists":
            yield replace(each, value=current(each.kind, each.name))


def _as_they_lie_now(version: Version, cwd: Path) -> Inputs | None:
    """Its inputs for a project that is now in `cwd`, or None if any has changed."""

    def moved(path: str) -> str:
        return os.path.normpath(cwd / os.path.relpath(path, version.cwd))

    def places(path: str) -> list[str]:
        """A path outside the project may have moved with it, or not. If both exist, either might be read."""
        if str(cwd) == version.cwd:
            return [path]
        if Path(path).is_relative_to(version.cwd):
            return [moved(path)]
        return [place for place in (moved(path), path) if presence(place) != ABSENT] or [moved(path)]

    written = {place for path in version.inputs.written for place in places(path)}
    read = []
    for each in version.inputs.read:
        for name in places(each.name) if each.kind in PATH_KINDS else [each.name]:
            read.append(here := replace(each, name=name))
            if not agree(here, current(here.kind, name), written):
                return None
    return Inputs(tuple(sorted({*read})), tuple(sorted(written)))
