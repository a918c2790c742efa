"""Reads a replay, the lab's or the league's, as the events of a one-match run."""

import json
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from tournament.errors import LabError
from tournament.events import (
    Event,
    MatchFaulted,
    MatchFinished,
    MatchStarted,
    StandingsChanged,
    StepPlayed,
    TournamentStarted,
)
from tournament.records import Entrant, Fixture, Plan, SeatOutcome
from tournament.standings import Tally

MAX_REPLAY_BYTES = 500_000_000


class _StepExtras(Struct):
    think_seconds: float = 0
    noop_cause: str | None = None
    warnings: tuple[str, ...] = ()


class _Step(Struct):
    step: int
    score: float
    code: str | None = None
    output: str | None = None
    error: bool = False
    noop: bool = False
    wall_ms: float = 0
    lab: _StepExtras = msgspec.field(default_factory=_StepExtras)


class _SeatExtras(Struct):
    unreliable: bool = False


class _Seat(Struct):
    name: str
    final_score: float
    steps: list[_Step]
    lab: _SeatExtras = msgspec.field(default_factory=_SeatExtras)


class _Task(Struct):
    key: str


class _Result(Struct):
    end_reason: str = ""


class _Extras(Struct):
    world: str = "league"
    seed: int = 0


class _Replay(Struct):
    format: Literal["cogame-factorio-replay"]
    version: Literal[1]
    task: _Task
    seats: list[_Seat]
    result: _Result | None = None
    lab: _Extras = msgspec.field(default_factory=_Extras)


def replay_events(path: Path) -> list[Event]:
    replay = _read(path)
    players = tuple(Entrant(name, "") for name in _distinct([seat.name for seat in replay.seats]))
    fixture = Fixture("replay", replay.task.key, replay.lab.seed, replay.lab.world, players)
    plan = Plan(path.name, fixture.world, players, {fixture.task: 1}, (fixture,))
    ending: MatchFinished | MatchFaulted
    if replay.result and replay.result.end_reason == "sim_fault":
        ending = MatchFaulted(match=fixture.id, message="a world failed.")
    else:
        ending = MatchFinished(match=fixture.id, seats=tuple(map(_outcome, replay.seats)))
    tally = Tally(plan)
    tally.count(fixture, ending)
    return [
        TournamentStarted(plan=plan, folder=""),
        MatchStarted(match=fixture.id),
        *(_event(fixture.id, n, step) for n, seat in enumerate(replay.seats) for step in seat.steps),
        ending,
        StandingsChanged(rows=tally.rows()),
    ]


def _read(path: Path) -> _Replay:
    try:
        if path.stat().st_size > MAX_REPLAY_BYTES:
            raise LabError(f"{path}: a replay may have at most {MAX_REPLAY_BYTES:,} bytes.")
        replay = msgspec.convert(json.loads(path.read_bytes()), _Replay)
    except OSError as error:
        raise LabError(f"{path}: cannot read this replay: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} is not a replay, or is damaged ({error}). Give a match's replay.json.") from None
    if not replay.seats:
        raise LabError(f"{path} is a replay with no seats.")
    return replay


def _distinct(names: list[str]) -> list[str]:
    """In the league a policy can meet itself."""
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names)]


def _outcome(seat: _Seat) -> SeatOutcome:
    noops = sum(step.noop for step in seat.steps)
    errors = sum(step.error for step in seat.steps)
    return SeatOutcome(
        score=seat.final_score,
        steps=len(seat.steps) - noops,
        error_steps=errors,
        noop_steps=noops,
        unreliable="see the warnings beside its steps." if seat.lab.unreliable else None,
    )


def _event(match: str, seat: int, step: _Step) -> StepPlayed:
    return StepPlayed(
        match=match,
        seat=seat,
        step=step.step,
        score=step.score,
        code=step.code or "",
        output=step.output or "",
        error=step.error,
        noop=(step.lab.noop_cause or "no valid reply") if step.noop else None,
        warnings=step.lab.warnings,
        think_seconds=step.lab.think_seconds,
        run_seconds=max(0, step.wall_ms / 1000 - step.lab.think_seconds),
    )
