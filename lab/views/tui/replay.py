"""A replay, the lab's or the league's, as the events of a one-match run."""

from pathlib import Path

from lab.replay.reader import read_replay
from lab.replay.schema import Replay, Seat
from lab.replay.steps import as_event
from lab.views.tui.board import Board
from tournament.events import (
    Event,
    MatchFaulted,
    MatchFinished,
    MatchStarted,
    StandingsChanged,
    TournamentStarted,
)
from tournament.records import Entrant, Fixture, Plan, SeatOutcome
from tournament.statistics.standings import Tally


def replay_board(path: Path) -> Board:
    replay = read_replay(path)
    board = Board(_events(replay, path.name))
    board.replay, board.matches[0].replay = path, replay
    return board


def _events(replay: Replay, title: str) -> list[Event]:
    players = tuple(Entrant(name, "") for name in _distinct([seat.name for seat in replay.seats]))
    fixture = Fixture("replay", replay.task.key, replay.lab.seed, replay.lab.world, players)
    plan = Plan(title, fixture.world, players, {fixture.task: 1}, (fixture,))
    ending: MatchFinished | MatchFaulted
    if replay.result and replay.result.get("end_reason") == "sim_fault":
        ending = MatchFaulted(match=fixture.id, message="a world failed.")
    else:
        ending = MatchFinished(match=fixture.id, seats=tuple(map(_outcome, replay.seats)))
    tally = Tally(plan)
    tally.count(fixture, ending)
    return [
        TournamentStarted(plan=plan, folder=""),
        MatchStarted(match=fixture.id),
        *(as_event(step, fixture.id, n) for n, seat in enumerate(replay.seats) for step in seat.steps),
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
        unearned=seat.lab.unearned,
    )
