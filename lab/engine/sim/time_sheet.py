"""How a machine has spent its time. It is written only when its state changes, and nothing simulated reads it."""

from typing import TYPE_CHECKING, Final

from lab.engine.sim.schedule import Schedule

if TYPE_CHECKING:
    from lab.engine.sim.power import Power

WORKING: Final = 0
NO_INPUT: Final = 1
OUTPUT_FULL: Final = 2
NO_FUEL: Final = 3
NO_POWER: Final = 4
NO_ORE: Final = 5
NO_RECIPE: Final = 6
WAITING: Final = 7
PILED_UP: Final = 8  # an assembler lacks an ingredient, and holds so many products that no inserter would bring one
_STATES: Final = 9


class TimeSheet:
    __slots__ = ("_lacked", "_lacks", "_lost", "_power", "_schedule", "_since", "_state", "_ticks", "last_worked")

    def __init__(self, schedule: Schedule, power: "Power") -> None:
        self._schedule, self._power = schedule, power
        self._state, self._lacks = WAITING, ""
        self._since = self.last_worked = schedule.now
        self._lost = 0.0  # the power's `lost_ticks` when the present work began
        self._ticks = [0.0] * _STATES
        self._lacked: dict[str, float] = {}

    def note(self, state: int, lacks: str = "") -> None:
        if state != self._state or (lacks and lacks != self._lacks):
            self._begin(state, lacks)

    def take(self) -> tuple[list[float], dict[str, float]]:
        """The ticks spent in each state since the last call, and those spent waiting for each ingredient."""
        self._begin(self._state, self._lacks)
        taken = self._ticks, self._lacked
        self._ticks, self._lacked = [0.0] * _STATES, {}
        return taken

    def _begin(self, state: int, lacks: str) -> None:
        now = self._schedule.now
        ticks = now - self._since
        if self._state == WORKING:
            if lost := self._power.lost_ticks() - self._lost:
                self._ticks[NO_POWER] += lost
                ticks -= lost
            self.last_worked = now
        elif self._lacks:
            self._lacked[self._lacks] = self._lacked.get(self._lacks, 0.0) + ticks
        self._ticks[self._state] += ticks
        self._state, self._lacks, self._since = state, lacks, now
        if state == WORKING:
            self._lost = self._power.lost_ticks()
