"""Reads a replay, the lab's or the league's. Keys that it does not know are ignored."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from lab.games.factorio.replay import FORMAT, VERSION
from lab.seat import ClockMode
from tournament.config.model import MAX_SEATS
from tournament.errors import LabError
from tournament.records import Decision
from tournament.run_folder.reader import MANIFEST, REPLAY

MAX_REPLAY_BYTES = 500_000_000


class StepExtras(Struct):
    think_seconds: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    decision: Decision | None = None
    noop_cause: str | None = None
    warnings: tuple[str, ...] = ()


class Step(Struct):
    step: int
    score: float
    code: str | None = None
    output: str | None = None
    error: bool = False
    noop: bool = False
    wall_ms: float = 0
    entities: list[list[str | float | None]] = []
    belts: list[list[float]] = []
    pipes: list[list[float]] = []
    inventory: dict[str, float] = {}
    flows_output: dict[str, float] = {}
    lab: StepExtras = msgspec.field(default_factory=StepExtras)


class SeatExtras(Struct):
    unreliable: bool = False


class Seat(Struct):
    name: str
    final_score: float
    steps: list[Step]
    lab: SeatExtras = msgspec.field(default_factory=SeatExtras)


class Task(Struct):
    key: str


class Result(Struct):
    end_reason: str = ""


class Setting(Struct):
    world: str = "league"
    seed: int = 0
    clock: ClockMode = "league"


class Replay(Struct):
    format: Literal["cogame-factorio-replay"]
    version: Literal[1]
    task: Task
    seats: Annotated[list[Seat], Meta(min_length=1, max_length=MAX_SEATS)]
    config: dict[str, Any] = {}
    result: Result | None = None
    lab: Setting = msgspec.field(default_factory=Setting)

    @property
    def is_from_league(self) -> bool:
        return self.lab.world == "league"


def replay_at(path: Path) -> Path | None:
    """The replay that a user means by `path`: a .json file, or that of a match's folder."""
    if os.path.isfile(path / REPLAY) and not os.path.exists(path / MANIFEST):  # noqa: PTH110, PTH113
        return path / REPLAY
    return path if path.suffix.lower() == ".json" else None


def read_replay(path: Path) -> Replay:
    try:
        if path.stat().st_size > MAX_REPLAY_BYTES:
            raise LabError(f"{path}: a replay may have at most {MAX_REPLAY_BYTES:,} bytes.")
        document = json.loads(path.read_bytes())
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise LabError(f"{path} is not a replay of Factorio. Give a match's replay.json.")
        if (version := document.get("version")) != VERSION:
            raise LabError(f"{path} is a replay of version {version!r}, and this lab reads version {VERSION}.")
        return msgspec.convert(document, Replay)
    except OSError as error:
        raise LabError(f"{path}: cannot read this replay: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} is not a replay, or is damaged ({error}). Give a match's replay.json.") from None
