"""A run's results seed by seed. Matches with a crash end first, so the order of ending would bias a test."""

from collections import deque
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from tournament.events import Event, MatchFaulted, MatchFinished, TournamentStarted
from tournament.records import PlannedMatch, SeatOutcome
from tournament.statistics.seats import by_player, forfeit_score


class SeedResult(NamedTuple):
    seed: int
    seats: dict[str, SeatOutcome]  # by player, but for those whom a fault or a partner's forfeit left with no score
    stored: bool  # none of its matches was played now


class SeedQueue:
    """For a plan of one task. Its length is the number of seeds still to be popped."""

    def __init__(self) -> None:
        self._due: deque[list[PlannedMatch]] = deque()
        self._ended: dict[str, MatchFinished | MatchFaulted] = {}
        self._forfeit_score = 0.0

    def __len__(self) -> int:
        return len(self._due)

    def take(self, event: Event) -> None:
        match event:
            case TournamentStarted():
                self._due.extend(list(matches) for _, matches in groupby(event.plan.matches, lambda each: each.seed))
            case MatchFinished() | MatchFaulted(retrying=False):
                self._ended[event.match] = event

    def pop(self) -> SeedResult | None:
        """The next seed in scheduled order, once all its matches have ended."""
        if not (self._due and all(each.id in self._ended for each in self._due[0])):
            return None
        seats: dict[str, SeatOutcome] = {}
        stored = True
        for planned in self._due.popleft():
            if isinstance(ending := self._ended.pop(planned.id), MatchFinished):
                self._forfeit_score = min(self._forfeit_score, forfeit_score(ending.seats))
                seats |= by_player(planned, ending.seats)
                stored &= ending.stored
        scored = {name: seat for name, seat in seats.items() if seat.scored}
        forfeited = {name: replace(seat, score=self._forfeit_score) for name, seat in seats.items() if seat.forfeited}
        return SeedResult(planned.seed, scored | forfeited, stored)
