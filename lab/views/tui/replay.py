"""A replay, the lab's or the league's, as the events of a one-match run."""

from pathlib import Path

from lab.replay.recording import Seat, Step, read_replay
from lab.views.tui.board import Board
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
from tournament.statistics.standings import Tally


def replay_board(path: Path) -> Board:
    board = Board(_events(path))
    board.replay = path
    return board


def _events(path: Path) -> list[Event]:
    replay = read_replay(path)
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


def _distinct(names: list[str]) -> list[str]:
    """In the league a policy can meet itself."""
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names)]


def _outcome(seat: Seat) -> SeatOutcome:
    noops = sum(step.noop for step in seat.steps)
    errors = sum(step.error for step in seat.steps)
    return SeatOutcome(
        score=seat.final_score,
        steps=len(seat.steps) - noops,
        error_steps=errors,
        noop_steps=noops,
        unreliable="see the warnings beside its steps." if seat.lab.unreliable else None,
    )


def _event(match: str, seat: int, step: Step) -> StepPlayed:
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
        decision=step.lab.decision,
        think_seconds=step.lab.think_seconds,
        run_seconds=max(0, step.wall_ms / 1000 - step.lab.think_seconds),
    )
