"""What the app shows, built from events alone: live ones, a stored run's or a replay's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from lab.display.steps import Step, add_event, seat_logs
from tournament.errors import LabError
from tournament.events import (
    Event,
    MatchFaulted,
    MatchFinished,
    MatchStarted,
    PolicyFailed,
    StandingsChanged,
    StepPlayed,
    TournamentStarted,
)
from tournament.records import Fixture, Plan, Standing
from tournament.standings import Tally
from tournament.stored import StoredRun


class State(Enum):
    WAITING = auto()
    RUNNING = auto()
    FINISHED = auto()
    FAULTED = auto()


@dataclass
class SeatView:
    name: str
    score: float | None = None
    steps: int = 0
    problems: int = 0
    unreliable: str | None = None


@dataclass(eq=False)
class MatchView:
    fixture: Fixture
    state: State = State.WAITING
    seats: list[SeatView] = field(default_factory=list)
    logs: list[list[Step]] | None = None  # None while they are only in the run folder
    trouble: str = ""

    def reset(self, state: State) -> None:
        self.state, self.trouble = state, ""
        self.seats = [SeatView(player.name) for player in self.fixture.players]
        self.logs = [[] for _ in self.seats]


class Board:
    """Holds the step logs of running matches and of the one being read. The rest stay on disk."""

    plan: Plan

    def __init__(self, events: Iterable[Event]) -> None:
        self.folder = ""
        self.standings: Sequence[Standing] = ()
        self.matches: list[MatchView] = []
        self.max_steps = 0  # known only while playing
        self._by_id: dict[str, MatchView] = {}
        self._open: MatchView | None = None
        for event in events:
            self.apply(event)

    @classmethod
    def preview(cls, plan: Plan) -> "Board":
        return cls([TournamentStarted(plan=plan, folder="")])

    def apply(self, event: Event) -> None:
        match event:
            case TournamentStarted():
                self.plan, self.folder = event.plan, event.folder
                self.standings = Tally(event.plan).rows()
                self.matches = [MatchView(fixture) for fixture in event.plan.matches]
                self._by_id = {view.fixture.id: view for view in self.matches}
                for view in self.matches:
                    view.reset(State.WAITING)
            case MatchStarted():
                self._by_id[event.match].reset(State.RUNNING)
            case StepPlayed() | PolicyFailed():
                self._step(self._by_id[event.match], event)
            case MatchFinished():
                view = self._end(event.match, State.FINISHED)
                for seat, outcome in zip(view.seats, event.seats, strict=True):
                    seat.score, seat.unreliable = outcome.score, outcome.unreliable
                    seat.steps = outcome.steps + outcome.noop_steps
                    seat.problems = outcome.error_steps + outcome.noop_steps + outcome.policy_failures
            case MatchFaulted():
                view = self._end(event.match, State.FAULTED)
                cause = "Damaged file" if event.damaged else "Host fault"
                view.trouble = f"{cause}, so this match is not scored: {event.message}"
                for seat in view.seats:
                    seat.score = None
            case StandingsChanged():
                self.standings = event.rows

    def interrupt(self) -> None:
        """The tournament stopped, so its running matches will start over."""
        for view in self.matches:
            if view.state is State.RUNNING:
                view.state = State.WAITING

    def match(self, id_: str) -> MatchView:
        return self._by_id[id_]

    def count(self, state: State) -> int:
        return sum(view.state is state for view in self.matches)

    def log(self, view: MatchView, seat: int) -> list[Step]:
        if view is not self._open:
            previous, self._open = self._open, view
            if previous:
                self._release(previous)
        if view.logs is None:
            try:
                events = StoredRun(Path(self.folder)).steps(view.fixture.id)
            except LabError as error:
                events, view.trouble = [], str(error)
            view.logs = seat_logs(len(view.seats), events)
        return view.logs[seat]

    def _step(self, view: MatchView, event: StepPlayed | PolicyFailed) -> None:
        seat = view.seats[event.seat]
        if isinstance(event, StepPlayed):
            seat.score = event.score
            seat.steps += 1
        seat.problems += isinstance(event, PolicyFailed) or event.error or event.noop is not None
        if view.logs:
            add_event(view.logs[event.seat], event)

    def _end(self, match: str, state: State) -> MatchView:
        view = self._by_id[match]
        if view.state is not State.RUNNING:
            view.logs = None
        view.state = state
        if view is not self._open:
            self._release(view)
        return view

    def _release(self, view: MatchView) -> None:
        if self.folder and view.state in (State.FINISHED, State.FAULTED):
            view.logs = None
