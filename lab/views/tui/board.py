"""What the app shows, built from events alone: live ones, a stored run's or a replay's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from lab.games.registry import game_of_world
from lab.replay.reader import read_replay
from lab.replay.schema import Replay
from lab.views.text.reuse import ReuseCount
from lab.views.text.steps import LogEntry, add_event, seat_logs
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
from tournament.records import Plan, PlannedMatch, SeatOutcome, Standing
from tournament.run_folder.reader import REPLAY, StoredRun
from tournament.statistics.standings import Tally


class State(Enum):
    WAITING = auto()
    RUNNING = auto()
    FINISHED = auto()
    FAULTED = auto()


@dataclass
class BoardSeat:
    name: str
    score: float | None = None
    steps: int = 0
    problems: int = 0
    unreliable: str | None = None
    say: str = ""  # what its policy last said to spectators
    outcome: SeatOutcome | None = None


@dataclass(eq=False)
class BoardMatch:
    planned: PlannedMatch
    state: State = State.WAITING
    seats: list[BoardSeat] = field(default_factory=list)
    logs: list[list[LogEntry]] | None = None  # None while they are only in the run folder
    replay: Replay | None = None  # once it has been needed
    fault: str = ""  # why it has no score, or why its steps cannot be read

    def reset(self, state: State) -> None:
        self.state, self.fault, self.replay = state, "", None
        self.seats = [BoardSeat(player.name) for player in self.planned.players]
        self.logs = [[] for _ in self.seats]


class Board:
    """Holds the step logs of running matches and of the one being read. The rest stay on disk."""

    plan: Plan
    reuse: ReuseCount

    def __init__(self, events: Iterable[Event]) -> None:
        self.folder = ""
        self.replay: Path | None = None  # the file, if the board is of a replay alone
        self.standings: Sequence[Standing] = ()
        self.matches: list[BoardMatch] = []
        self.max_steps = 0  # known only while playing
        self._by_id: dict[str, BoardMatch] = {}
        self._open: BoardMatch | None = None
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        match event:
            case TournamentStarted():
                self.plan, self.folder, self.replay = event.plan, event.folder, None
                self.standings, self.reuse = Tally(event.plan).rows(), ReuseCount()
                self.matches = [BoardMatch(planned) for planned in event.plan.matches]
                self._by_id = {view.planned.id: view for view in self.matches}
                for view in self.matches:
                    view.reset(State.WAITING)
            case MatchStarted():
                self._by_id[event.match].reset(State.RUNNING)
            case StepPlayed() | PolicyFailed():
                self._step(self._by_id[event.match], event)
            case MatchFinished():
                self.reuse.count(event)
                view = self._end(event.match, State.FINISHED)
                for seat, outcome in zip(view.seats, event.seats, strict=True):
                    seat.outcome, seat.unreliable = outcome, outcome.unreliable
                    seat.score = outcome.score if outcome.scored else None
                    seat.steps = outcome.steps + outcome.noop_steps
                    seat.problems = outcome.error_steps + outcome.noop_steps + outcome.policy_failures
            case MatchFaulted():
                view = self._end(event.match, State.FAULTED)
                cause = "Damaged file" if event.damaged else "Host fault"
                view.fault = f"{cause}, so this match is not scored: {event.message}"
                for seat in view.seats:
                    seat.score = None
            case StandingsChanged():
                self.standings = event.rows

    @property
    def hosted(self) -> bool:
        """Whether its game keeps steps and replays to itself."""
        return not game_of_world(self.plan.world).has_lab_replays

    def interrupt(self) -> None:
        """The tournament stopped, so its running matches will start over."""
        for view in self.matches:
            if view.state is State.RUNNING:
                view.state = State.WAITING

    def match(self, id_: str) -> BoardMatch:
        return self._by_id[id_]

    def count(self, state: State) -> int:
        return sum(view.state is state for view in self.matches)

    def progress(self) -> float:
        """How many matches have ended, with the share that each running one has played."""
        ended = self.count(State.FINISHED) + self.count(State.FAULTED)
        return ended + sum(self.share_played(view) for view in self.matches if view.state is State.RUNNING)

    def share_played(self, view: BoardMatch) -> float:
        steps = self.max_steps * len(view.seats)
        return min(0.99, sum(seat.steps for seat in view.seats) / steps) if steps else 0

    def match_folder(self, view: BoardMatch) -> Path | None:
        return StoredRun(Path(self.folder)).match_folder(view.planned.id) if self.folder else None

    def replay_path(self, view: BoardMatch) -> Path | None:
        if view.state in (State.FINISHED, State.FAULTED) and (folder := self.match_folder(view)):
            return folder / REPLAY
        return self.replay

    def replay_of(self, view: BoardMatch) -> Replay | None:
        """None until the match has ended. Raises LabError if its file cannot be read."""
        if view.replay is None and (path := self.replay_path(view)):
            view.replay = read_replay(path)
        return view.replay

    def log(self, view: BoardMatch, seat: int) -> list[LogEntry]:
        if view is not self._open:
            previous, self._open = self._open, view
            if previous:
                self._release(previous)
        if view.logs is None:
            try:
                events = StoredRun(Path(self.folder)).steps(view.planned.id, len(view.seats))
            except LabError as error:
                events, view.fault = [], str(error)
            view.logs = seat_logs(len(view.seats), events)
        return view.logs[seat]

    def _step(self, view: BoardMatch, event: StepPlayed | PolicyFailed) -> None:
        seat = view.seats[event.seat]
        if isinstance(event, StepPlayed):
            seat.score = event.score
            seat.steps += 1
            seat.say = (event.decision and event.decision.say) or seat.say
        seat.problems += isinstance(event, PolicyFailed) or event.error or event.noop is not None
        if view.logs:
            add_event(view.logs[event.seat], event)

    def _end(self, match: str, state: State) -> BoardMatch:
        view = self._by_id[match]
        if view.state is not State.RUNNING:
            view.logs = None
        view.state = state
        if view is not self._open:
            self._release(view)
        return view

    def _release(self, view: BoardMatch) -> None:
        if self.folder and view.state in (State.FINISHED, State.FAULTED):
            view.logs = view.replay = None
