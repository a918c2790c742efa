"""A run of lanes, whose items move with no work for each tick.

Distances are in 256ths of a tile, back from the line's end. `odometer()` is how far the belt has moved in all, and
each item has a mark: the odometer reading at which it would reach the end. Items queue at the end, so item `i` is
at `max(mark - odometer, GAP * i)`, and moving them all costs nothing.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from typing import Final

from lab.engine.sim.entity import Wants
from lab.engine.sim.schedule import Schedule, Timer

GAP: Final = 64  # between two items, at the least
_UNLIMITED: Final = 1 << 30


class Outlet(ABC):
    """Where the items go from the end of a line."""

    @abstractmethod
    def accept(self, line: "Line", item: str, overshoot: int) -> bool:
        """Takes an item that has run `overshoot` past the end. If it cannot, it wakes the line when it may."""


class Line:
    def __init__(self, schedule: Schedule, speed: int, length: int) -> None:
        self.speed = speed
        self.length = length
        self.outlet: Outlet | None = None
        self.capacity = _UNLIMITED  # a line that is a whole loop has a limit, as nothing can be pushed off its back
        self.items: list[str] = []
        self.marks: list[int] = []  # rising, and at least GAP apart
        self.timer = Timer(self.deliver)
        self._schedule = schedule
        self._givers: dict[Timer, int] = {}  # the place at which each waits for room
        self._takers: dict[Timer, tuple[int, int, Wants]] = {}  # the stretch that each watches, and for what

    def odometer(self) -> int:
        return int(self._schedule.now) * self.speed

    def contents(self, near: int = 0, far: int = _UNLIMITED) -> list[tuple[str, int]]:
        """The items on a stretch, with their distances."""
        odometer = self.odometer()
        indices = range(self._count_before(near, odometer), self._count_before(far, odometer))
        return [(self.items[i], max(self.marks[i] - odometer, GAP * i)) for i in indices]

    def load(self, contents: list[tuple[str, int]]) -> None:
        """Puts items behind those on the line, nearest the end first. It wakes no one."""
        odometer = self.odometer()
        for item, distance in contents:
            self.items.append(item)
            self.marks.append(max(odometer + distance, self.marks[-1] + GAP if self.marks else 0))

    def retire(self) -> None:
        self.timer.cancel()
        self.outlet = None
        self._schedule.wake_all([*self._givers, *self._takers])

    def has_room(self, place: int) -> bool:
        odometer = self.odometer()
        return not self._is_full() and self._behind(self._count_before(place + 1, odometer), odometer) <= place

    def insert(self, item: str, place: int, slack: int = 0) -> bool:
        """Any gap will do: the items behind make way. The item goes up to `slack` further on, if there is room."""
        marks, odometer = self.marks, int(self._schedule.now) * self.speed
        index = self._count_before(place + 1, odometer)
        nearest = self._behind(index, odometer)
        if nearest > place or self._is_full():
            return False
        if slack:
            place = max(nearest, place - slack)
        mark = odometer + place
        marks.insert(index, mark)
        self.items.insert(index, item)
        behind = index + 1
        while behind < len(marks) and marks[behind] < marks[behind - 1] + GAP:
            marks[behind] = marks[behind - 1] + GAP
            behind += 1
        if not index:
            self.await_delivery()
        self._wake_takers_of(index, place)
        return True

    def append(self, item: str, overshoot: int) -> None:
        """Puts an item behind all the others, whether or not there is room."""
        place = self.length - overshoot
        self.load([(item, place)])
        if len(self.items) == 1:
            self.await_delivery()
        self._wake_takers_of(len(self.items) - 1, place)

    def take(self, near: int, far: int, wants: Wants, limit: int) -> tuple[str, int] | None:
        """Up to `limit` of the first wanted item on a stretch."""
        if not (items := self.items):
            return None
        odometer = int(self._schedule.now) * self.speed
        if not (end := self._count_before(far, odometer)):
            return None
        first = self._count_before(near, odometer)
        while first < end and not wants(items[first]):
            first += 1
        if first == end:
            return None
        item = items[first]
        taken = [first]
        for index in range(first + 1, end):
            if items[index] == item and len(taken) < limit:
                taken.append(index)
        self._remove(taken, odometer)
        return item, len(taken)

    def deliver(self) -> None:
        """Hands the first item on, if it has reached the end."""
        if self.outlet and self.marks:
            odometer = int(self._schedule.now) * self.speed
            overshoot = odometer - self.marks[0]
            if overshoot <= 0:
                self.await_delivery()
            elif self.outlet.accept(self, self.items[0], min(overshoot, self.speed)):
                self._remove([0], odometer - self.speed)

    def await_delivery(self) -> None:
        if self.outlet and self.marks:
            self._wake_at(self.timer, self.marks[0] + 1)

    def is_blocked(self) -> bool:
        return bool(self.marks) and self.marks[0] < self.odometer()

    def wake_on_room(self, giver: Timer, place: int) -> None:
        self._givers[giver] = place
        self._wake_at_next_gap(giver, place, self.odometer())

    def wake_on_supply(self, taker: Timer, near: int, far: int, wants: Wants) -> None:
        self._takers[taker] = near, far, wants
        if not (items := self.items):
            return
        # Those further back than this would stop in the queue before they reached the stretch.
        first = self._count_before(far, self.odometer())
        unwanted = ""
        for index in range(first, min(len(items), (far + GAP - 1) // GAP)):
            item = items[index]
            if item != unwanted and wants(item):
                self._wake_at(taker, self.marks[index] - far + 1)
                return
            unwanted = item

    def stop_waiting(self, waiter: Timer) -> None:
        self._givers.pop(waiter, None)
        self._takers.pop(waiter, None)

    def _is_full(self) -> bool:
        return len(self.items) >= self.capacity

    def _wake_takers_of(self, index: int, place: int) -> None:
        """Wakes those who want a new item, when it reaches them."""
        for taker, (near, far, wants) in self._takers.items():
            if near <= place and GAP * index < far and wants(self.items[index]):
                self._wake_at(taker, self.marks[index] - far + 1)

    def _count_before(self, place: int, odometer: int) -> int:
        """How many items are nearer the end than `place`."""
        arrived, fit = bisect_left(self.marks, odometer + place), (place + GAP - 1) // GAP
        return arrived if arrived < fit else fit

    def _behind(self, count: int, odometer: int) -> int:
        """The nearest place at which an item fits behind the first `count`."""
        moving, queued = self.marks[count - 1] - odometer + GAP if count else 0, GAP * count
        return moving if moving > queued else queued

    def _wake_at(self, waiter: Timer, reading: int) -> None:
        tick, schedule = -(-reading // self.speed), self._schedule
        schedule.set_by(waiter, float(tick) if tick > schedule.now else schedule.now)

    def _wake_at_next_gap(self, giver: Timer, place: int, odometer: int) -> None:
        """Wakes the giver when the next item with a gap behind it is out of the way."""
        if self._is_full():
            return
        marks = self.marks
        for index in range(max(0, self._count_before(place + 1, odometer) - 1), min(len(marks), place // GAP)):
            if index + 1 == len(marks) or marks[index + 1] - max(marks[index], odometer + GAP * index) > GAP:
                self._wake_at(giver, marks[index] - place + GAP)
                return

    def _end_of_queue(self, first: int, odometer: int) -> int:
        """The index of the first item that has not yet had to stop, from `first` on."""
        marks, end = self.marks, len(self.marks)
        while first < end:
            middle = (first + end) // 2
            if marks[middle] - GAP * middle <= odometer:
                first = middle + 1
            else:
                end = middle
        return first

    def _remove(self, indices: list[int], queued_at: int) -> None:
        """Whatever was queued behind the first of them, when the odometer read `queued_at`, starts to move."""
        marks, items, first = self.marks, self.items, indices[0]
        if first + 1 < len(marks) and marks[first + 1] < queued_at + GAP * (first + 1):
            end = self._end_of_queue(first, queued_at)
            marks[first:end] = range(queued_at + GAP * first, queued_at + GAP * end, GAP)
        for index in reversed(indices):
            del marks[index], items[index]
        if not first:
            self.await_delivery()
        odometer = int(self._schedule.now) * self.speed
        for giver, place in self._givers.items():
            if place // GAP < len(marks) and marks[place // GAP] <= odometer + place:
                continue  # it is still packed from the end to there
            if self.has_room(place):
                self._wake_at(giver, odometer)
            else:
                self._wake_at_next_gap(giver, place, odometer)
        for taker, (_, far, wants) in self._takers.items():
            reach = (far + GAP - 1) // GAP  # how many items fit between the end of the line and `far`
            if reach - len(indices) >= len(items):
                continue
            for index in range(max(first, reach - len(indices)), min(len(items), reach)):
                if wants(items[index]):
                    self._wake_at(taker, marks[index] - far + 1)
                    break
