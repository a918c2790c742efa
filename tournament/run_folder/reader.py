"""Reads a run folder. docs/reference/run-folder.md describes the format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from tournament.errors import LabError
from tournament.events import (
    Event,
    GameEvent,
    MatchFaulted,
    MatchFinished,
    StandingsChanged,
    TournamentStarted,
)
from tournament.records import Fault, Fixture, Limits, MatchRecord, Plan
from tournament.statistics.inference import Inference, Samples, infer
from tournament.statistics.standings import Tally

FORMAT = "cogame-lab-run"
VERSION = 1

MANIFEST = "run.json"
CONFIG = "config.toml"
STATISTICS = "statistics.json"
SPENDING = "spending.json"
RESULTS = "results.json"
REPLAY = "replay.json"
RECORD = "match.json"
FAULT = "fault.json"
EVENTS = "events.jsonl"

T = TypeVar("T")


class StoredRun:
    """Safe to use while a runner writes to the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def plan(self) -> Plan:
        path = self.path / MANIFEST
        if self.path.is_file():
            raise LabError(f"{self.path} is a file. Give the folder that a run wrote.")
        if not self.path.is_dir():
            raise LabError(f"{self.path}: there is no such folder. Give a folder that a run wrote.")
        if not path.is_file():
            raise LabError(f"{self.path} is not a run folder: it has no {MANIFEST}.")
        fix = "If this is a run folder, restore the file from its history/ folder."
        manifest = _read(path, dict[str, Any], fix)
        if manifest.get("format") != FORMAT:
            raise LabError(f"{self.path} is not a run folder: its {MANIFEST} is another program's.")
        if manifest.get("version") != VERSION:
            found = manifest.get("version")
            raise LabError(f"{self.path} has format version {found}; this lab reads {VERSION}. Upgrade the lab.")
        try:
            return msgspec.convert(manifest.get("plan"), Plan)
        except msgspec.ValidationError as error:
            raise LabError(f"{path} is damaged ({error}). {fix}") from None

    def match_folder(self, match: str) -> Path:
        return self.path.joinpath("matches", match)

    def ending(self, fixture: Fixture) -> MatchFinished | MatchFaulted | None:
        """How a match ended, or None if it has yet to."""
        try:
            return self._ending(fixture)
        except LabError as error:
            return MatchFaulted(match=fixture.id, message=str(error), damaged=True)

    def resumed(self, fixture: Fixture, limits: Limits) -> MatchFinished | MatchFaulted | None:
        """As `ending`, but None for a match whose model was cut off and may now go further."""
        ending = self.ending(fixture)
        causes = {seat.cut_off for seat in ending.seats} if isinstance(ending, MatchFinished) else set()
        if "budget" in causes:
            before = _read(self.match_folder(fixture.id) / RECORD, MatchRecord).limits
            return None if limits.calls > before.calls or limits.tokens > before.tokens else ending
        return None if "http" in causes else ending  # the key may be a new one

    def _ending(self, fixture: Fixture) -> MatchFinished | MatchFaulted | None:
        folder = self.match_folder(fixture.id)
        if (results := folder / RESULTS).exists():
            _read(results, dict[str, Any])
            record = _read(folder / RECORD, MatchRecord)
            if record.fixture != fixture or len(record.seats) != len(fixture.players):
                raise LabError(f"{folder / RECORD} describes another match.")
            return MatchFinished(match=fixture.id, seats=record.seats, stored=True)
        if (folder / FAULT).exists():
            return MatchFaulted(match=fixture.id, message=_read(folder / FAULT, Fault).message)
        return None

    def summary(self) -> Iterator[Event]:
        """The run as events: its plan, how each match ended, and last the standings."""
        plan = self.plan()
        yield TournamentStarted(plan=plan, folder=str(self.path))
        tally = Tally(plan)
        for fixture in plan.matches:
            if ending := self.ending(fixture):
                tally.count(fixture, ending)
                yield ending
        yield StandingsChanged(rows=tally.rows(self.inference(tally.samples())))

    def inference(self, samples: Samples) -> Inference:
        """The stored one if it is of these samples, since working it out begins with a slow import."""
        with suppress(LabError):
            stored = _read(self.path / STATISTICS, Inference)
            if stored.is_of(samples):
                return stored
        return infer(samples)

    def steps(self, match: str) -> list[GameEvent]:
        """The steps and policy failures of a match that has ended."""
        path = self.match_folder(match) / EVENTS
        with _reading(path, "Move that match's folder away to play it again."):
            return [_decode(line, GameEvent) for line in path.read_bytes().splitlines()]

    def log(self, match: str, seat: int) -> Path:
        """Where what a seat's policy printed is kept."""
        return self.match_folder(match) / f"seat-{seat}.log"


def _read(path: Path, kind: type[T], fix: str = "") -> T:
    with _reading(path, fix), path.open("rb", buffering=0) as file:  # a large run is thousands of small files
        return cast(T, _decode(file.read(), kind))


def _decode(document: bytes, kind: Any) -> Any:
    # The standard parser, since a program's output may hold lone surrogates, which msgspec's refuses.
    return msgspec.convert(json.loads(document), kind)


@contextmanager
def _reading(path: Path, fix: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}. {fix}".rstrip()) from None
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} is damaged ({error}). {fix}".rstrip()) from None
