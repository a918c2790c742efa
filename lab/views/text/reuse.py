"""How many of a run's steps came from the cache."""

from dataclasses import dataclass

from lab.text import counted
from tournament.events import Event, MatchFinished


@dataclass
class ReuseCount:
    """Over the matches that were played now, in a game that has a cache."""

    reused: int = 0
    steps: int = 0

    def count(self, event: Event) -> None:
        if isinstance(event, MatchFinished) and event.reused_steps is not None:
            self.reused += event.reused_steps
            self.steps += sum(seat.steps + seat.noop_steps for seat in event.seats)

    def __str__(self) -> str:
        return f"Reused {self.reused:,} of {counted(self.steps, 'step')}."
