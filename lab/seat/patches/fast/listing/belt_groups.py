"""FLE's `construct_belt_groups`, in linear time, and without changing the belts that it is given."""

from typing import Any

from fle.env.entities import UndergroundBelt
from fle.env.game_types import Prototype
from fle.env.tools.agent.connect_entities import groupable_entities as stock

from lab.engine.geometry import STEP, Position

Belt = Any  # FLE's `TransportBelt`
Belts = dict[Position, Belt]

_TUNNEL_LENGTHS = range(1, 5)  # that FLE recognises, whatever the tier
_LONGEST_SAFE_RUN = 800  # FLE recurses once a belt, so it may fail on a longer run, and then so must we


def group_belts(belts: list[Belt]) -> list[Any]:
    runs = _Runs(belts).found
    if any(len(run) > _LONGEST_SAFE_RUN for run in runs):
        return stock.agglomerate_groupable_entities([belt.model_copy() for belt in belts])  # type: ignore[no-any-return]
    groups: list[Belts] = []
    group_at: dict[Position, int] = {}
    for run in runs:  # Each joins the earliest group that any of its belts leads into.
        index = min([group_at.get(_xy(belt.output_position), len(groups)) for belt in run.values()])
        if index == len(groups):
            groups.append({})
        groups[index] |= run
        group_at |= dict.fromkeys(run, index)
    return list(map(_group, groups))


def _group(belts: Belts) -> Any:
    """FLE joins each tunnel's ends and finds the group's own. It is shown only the belts that bear on that."""
    members = list(belts.values())
    group = stock._construct_group(0, members, Prototype.TransportBelt, members[0].position)
    ends = [*group.inputs, *group.outputs, *(belt for belt in members if type(belt) is UndergroundBelt)]
    shown = {_xy(at) for belt in ends for at in (belt.input_position, belt.position, belt.output_position)}
    group.belts = [belt for at, belt in belts.items() if at in shown]
    stock.consolidate_underground_belts([group])
    left = {_xy(belt.position): belt for belt in group.belts}
    group.belts = [left.get(at, belt) for at, belt in belts.items() if at in left or at not in shown]
    return group


class _Runs:
    """Chains of belts, each belt in at most one, found in FLE's order."""

    def __init__(self, belts: list[Belt]):
        self.found: list[Belts] = []
        self._belts = {_xy(belt.position): belt for belt in belts}
        self._unvisited = self._belts.copy()
        entrances = [at for at, belt in self._belts.items() if type(belt) is UndergroundBelt and belt.is_input]
        self._exits = {at: exit_at for at in entrances if (exit_at := self._exit_of(at))}
        self._entrances = {exit_at: at for at, exit_at in reversed(self._exits.items())}
        self._follow([at for at, belt in self._belts.items() if belt.is_source], forwards=True)
        self._follow([at for at, belt in self._unvisited.items() if belt.is_terminus], forwards=False)
        for starts in (entrances, list(self._belts)[:1]):  # There are only loops.
            if not self.found:
                self._follow(starts, forwards=True)

    def _exit_of(self, entrance: Position) -> Position | None:
        direction = self._belts[entrance].direction
        (x, y), (dx, dy) = entrance, STEP[direction.value]
        for length in _TUNNEL_LENGTHS:
            belt: Belt = self._belts.get(at := (x + dx * length, y + dy * length))
            if type(belt) is UndergroundBelt and not belt.is_input and belt.direction is direction:
                return at
        return None

    def _follow(self, starts: list[Position], forwards: bool) -> None:
        tunnels = self._exits if forwards else self._entrances
        first_flag, last_flag = ("is_source", "is_terminus") if forwards else ("is_terminus", "is_source")
        for first in starts:
            run, at = {}, first
            while (belt := self._unvisited.pop(at, None)) is not None:
                run[last := at] = belt
                at = tunnels.get(at) or _xy(belt.output_position if forwards else belt.input_position)
            if run:
                run[first] = _flagged(run[first], first_flag)
                if at not in self._belts:
                    run[last] = _flagged(run[last], last_flag)
                self.found.append(run if forwards else dict(reversed(run.items())))


def _flagged(belt: Belt, flag: str) -> Belt:
    return belt if getattr(belt, flag) else belt.model_copy(update={flag: True})


def _xy(position: Any) -> Position:
    return position.x, position.y
