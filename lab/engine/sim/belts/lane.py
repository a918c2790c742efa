"""One lane of one belt, as a stretch of whichever line it is part of, and the ways on and off it."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from lab.engine.sim.belts.line import GAP, UNLIMITED, Line, Outlet
from lab.engine.sim.entity import Demand, Sink, Source
from lab.engine.sim.schedule import Schedule, Timer

TILE: Final = 256
_MOST_SQUEEZED: Final = 4  # items beyond its length on a line that is part of a loop


@final
@mypyc_attr(serializable=True)
class Lane:
    def __init__(self, schedule: Schedule, speed: int) -> None:
        self.speed = speed
        self.length = TILE
        self.hidden = 0  # how much of its length, at the front, is underground
        self.lay(Line(schedule, speed, self.length), 0)
        self.onward: Lane | None = None  # the lane that it runs straight into
        self.outlet: Outlet | None = None  # or where else its items go

    def lay(self, line: Line, start: int) -> None:
        """Makes this lane the part of `line` that begins `start` from its end. `near` to `far` is above ground."""
        self.line, self.start = line, start
        self.near, self.far = start + self.hidden, start + self.length

    def place(self, travelled: int) -> int:
        """The place on the line of an item that has come so far along this lane."""
        place = self.far - (travelled or 1)
        return place if place > self.near else self.near

    def contents(self) -> list[tuple[str, int]]:
        """Its items, with their distances from its own end."""
        return [(item, distance - self.start) for item, distance in self.line.contents(self.start, self._rear())]

    def names(self) -> tuple[str, ...]:
        return self.line.names(self.start, self._rear())

    def is_full_at_rear(self) -> bool:
        return not self.line.has_room(self.place(0))

    def _rear(self) -> int:
        """A line's rear lane also has any items that were pushed off the back."""
        return self.far if self.far < self.line.length else UNLIMITED


def counted(items: tuple[str, ...]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts


class Inlet(Outlet):
    """A place on a lane where another line ends."""

    def __init__(self, lane: Lane, travelled: int = 0) -> None:
        self.lane = lane
        self.travelled = travelled

    def try_accept(self, item: str, overshoot: int) -> bool:
        return self.lane.line.insert(item, self.lane.place(self.travelled), overshoot - 1)

    def wake_on_room(self, line: Line) -> None:
        self.lane.line.wake_on_room(line.timer, self.lane.place(self.travelled))

    def accept(self, line: Line, item: str, overshoot: int) -> bool:
        self.lane.line.stop_waiting(line.timer)
        accepted = self.try_accept(item, overshoot)
        if not accepted:
            self.wake_on_room(line)
        return accepted


class LoopJoint(Outlet):
    """Where a loop of belts closes. On a full loop each item waits for the one ahead, so this joint ignores room."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._inlet = Inlet(lane)

    def accept(self, line: Line, item: str, overshoot: int) -> bool:
        onward = self._lane.line
        if onward is not line and len(onward.items) >= onward.length // GAP + _MOST_SQUEEZED:
            return self._inlet.accept(line, item, overshoot)
        onward.stop_waiting(line.timer)
        onward.append(item, overshoot)
        return True


class SplitterSide(Outlet):
    """The left or the right lanes of a splitter. Both the two ways in and the two ways out take turns."""

    def __init__(self, ways_in: list[Lane], ways_out: list[Lane]) -> None:
        self._ways_in = ways_in
        self._ways_out = [Inlet(lane) for lane in ways_out]
        self._last_served: Line | None = None

    def accept(self, line: Line, item: str, overshoot: int) -> bool:
        if line is self._last_served:
            for lane in self._ways_in:
                if lane.line is not line and lane.line.is_blocked():
                    lane.line.deliver()
        for way_out in self._ways_out:
            way_out.lane.line.stop_waiting(line.timer)
        for way_out in self._ways_out:
            if way_out.try_accept(item, overshoot):
                if way_out is self._ways_out[0]:
                    self._ways_out.reverse()
                self._last_served = line
                return True
        for way_out in self._ways_out:
            way_out.wake_on_room(line)
        return False


class DropSpot(Sink):
    """Where a drill or an inserter puts items on a lane.

    The rest of a handful goes a gap further back than its first item, so the second need not wait for the first.
    """

    def __init__(self, lane: Lane, travelled: int) -> None:
        self._lane = lane
        self._travelled = travelled
        self._giver: Timer | None = None
        self._has_begun = False  # part of a handful is down
        self._follow(lane.line)

    def wants(self, item: str) -> bool:
        return True

    def wants_nothing(self) -> bool:
        return False

    def put(self, item: str, count: int) -> int:
        line = self._lane.line
        if line is not self._line:
            self._follow(line)
        if self._giver:
            line.stop_waiting(self._giver)
            self._giver = None
        placed = 0
        if not self._has_begun:
            if not line.insert(item, self._place):
                return 0
            placed = 1
        if placed < count and line.insert(item, self._place_behind, line.speed - 1):
            placed += 1
        self._has_begun = placed < count
        return placed

    def wake_on_room(self, giver: Timer) -> None:
        self._giver = giver
        self._lane.line.wake_on_room(giver, self._place_behind if self._has_begun else self._place)

    def wake_on_demand(self, giver: Timer) -> None:
        """Not needed, since a belt wants any item at any time."""

    def _follow(self, line: Line) -> None:
        """Finds the spot again, since a lane joins a new line whenever belts nearby change."""
        lane, self._line = self._lane, line
        self._place = lane.place(self._travelled * (lane.far - lane.near) // TILE)
        self._place_behind = min(self._place + GAP, lane.far - 1)


class _MoreOf(Demand):
    def __init__(self, item: str) -> None:
        self._item = item

    def wants(self, item: str) -> bool:
        return item == self._item


class PickupSpot(Source):
    """The lanes that an inserter takes from, the nearer first."""

    def __init__(self, lanes: list[Lane]) -> None:
        self._lanes = lanes
        self._taker: Timer | None = None
        self.speed = lanes[0].speed
        self.took_from_queue = False

    def take(self, demand: Demand, limit: int) -> tuple[str, int] | None:
        item, count = "", 0
        for lane in self._lanes:
            if self._taker:
                lane.line.stop_waiting(self._taker)
            if count < limit and (taken := lane.line.take(lane.near, lane.far, demand, limit - count)):
                item, count = taken[0], count + taken[1]
                self.took_from_queue = lane.line.took_from_queue
                demand = _MoreOf(item)
        self._taker = None
        return (item, count) if count else None

    def take_more(self, item: str, limit: int) -> int:
        taken = self.take(_MoreOf(item), limit)
        return taken[1] if taken else 0

    def ticks_until_more(self, item: str) -> int:
        """How soon another such item comes within reach, if one is about to. Otherwise 0."""
        soonest = 0
        for lane in self._lanes:
            ticks = lane.line.ticks_until_next(item, lane.far)
            if ticks and (ticks < soonest or not soonest):
                soonest = ticks
        return soonest

    def has_items(self) -> bool:
        return any(lane.line.names(lane.near, lane.far) for lane in self._lanes)

    def wake_on_supply(self, taker: Timer, demand: Demand) -> None:
        self._taker = taker
        for lane in self._lanes:
            lane.line.wake_on_supply(taker, lane.near, lane.far, demand)
