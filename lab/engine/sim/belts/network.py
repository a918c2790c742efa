"""Strings lanes into lines. Building cuts the lines nearby into single lanes, and they are joined before time runs."""

from collections.abc import Iterable
from typing import Protocol

from lab.engine.sim.belts.lane import Inlet, Lane
from lab.engine.sim.belts.line import Line
from lab.engine.sim.schedule import Schedule


class Routed(Protocol):
    lanes: list[Lane]
    valid: bool

    def route(self) -> None:
        """Sets each lane's length, and where it leads."""


class BeltNetwork:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._lanes: dict[Line, list[Lane]] = {}  # of each linked line
        self._loose: dict[Lane, None] = {}
        self._unrouted: dict[Routed, None] = {}

    def cut(self, belts: Iterable[Routed]) -> None:
        for belt in belts:
            self._unrouted[belt] = None
            for lane in belt.lanes:
                self._loose[lane] = None
                if lane.line in self._lanes:
                    self._cut_up(lane.line)

    def link(self) -> None:
        for belt in self._unrouted:
            if belt.valid:
                belt.route()
            else:
                for lane in belt.lanes:
                    del self._loose[lane]
        self._unrouted.clear()
        loose, self._loose = self._loose, {}
        # A lane runs on into the next only if that one is loose too: a linked line is left as it is.
        runs_on = {
            lane: lane.onward
            for lane in loose
            if lane.onward is not None and lane.onward in loose and lane.onward.speed == lane.speed
        }
        continued = set(runs_on.values())
        for lane in sorted(loose, key=continued.__contains__):  # those on a loop are left until last
            run = []
            following: Lane | None = lane
            while following is not None and following in loose:
                del loose[following]
                run.append(following)
                following = runs_on.get(following)
            if run:
                self._join(run[::-1])

    def _cut_up(self, line: Line) -> None:
        lanes = self._lanes.pop(line)
        for lane, contents in [(lane, lane.contents()) for lane in lanes]:
            lane.lay(Line(self._schedule, lane.speed, lane.length), 0)
            lane.line.load(contents)
            self._loose[lane] = None
        line.retire()

    def _join(self, lanes: list[Lane]) -> None:
        """Makes one line of these lanes, which are given from its end back."""
        last = lanes[0]
        line = Line(self._schedule, last.speed, 0)
        for lane in lanes:
            line.load([(item, line.length + min(distance, lane.length)) for item, distance in lane.line.contents()])
            lane.lay(line, line.length)
            line.length += lane.length
        line.outlet = Inlet(last.onward) if last.onward else last.outlet
        line.await_delivery()
        self._lanes[line] = lanes
