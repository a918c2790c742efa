"""Where everything is: water, and an index of the entities for searches."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from math import dist, floor
from operator import attrgetter
from typing import Final

from mypy_extensions import mypyc_attr

from lab.engine.geometry import Box, Position, Tile
from lab.engine.prototypes import ENTITIES, EntityPrototype
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import FORCES
from lab.engine.sim.numbers import Numbers

Kinds = frozenset[str]  # of entities: see `Entity.kind`

_CELL: Final = 2  # tiles to the side of a cell
_SQUARE: Final = 8  # tiles to the side of a square, which has some water or none
_ROW: Final = 1 << 25  # cells: wider than any map, so that a cell has one number
_AGES: Final = 1 << 40  # more than are ever given out
# A search of more cells than this goes through the entities of each kind instead, if that is quicker.
_FEW_CELLS: Final = 40
_ENTITIES_PER_CELL: Final = 4  # that can be checked in the time that one cell takes
_NOTHING: Final[list[Entity]] = []
_IN_SEARCH_ORDER: Final = attrgetter("search_order")


def kinds_where(matches: Callable[[EntityPrototype, str], bool]) -> Kinds:
    """The kinds whose prototype and force's name match. It is slow, so callers keep the result."""
    return frozenset(
        f"{force} {name}" for name, prototype in ENTITIES.items() for force in FORCES if matches(prototype, force)
    )


@cache
def colliding_with(layers: frozenset[str]) -> Kinds:
    return kinds_where(lambda prototype, _: not layers.isdisjoint(prototype.collision_mask))


ANY_KIND: Final = kinds_where(lambda prototype, force: True)


def _cells(box: Box) -> list[int]:
    first_column, last_column = _cell_at(box.left), _cell_at(box.right)
    rows = range(_cell_at(box.top), _cell_at(box.bottom) + 1)
    return [row * _ROW + column for row in rows for column in range(first_column, last_column + 1)]


def _cell_at(coordinate: float) -> int:
    return floor(coordinate / _CELL)


@mypyc_attr(serializable=True)
class Changes:
    """Where entities have come, gone, moved or turned. One that came and went again is no change."""

    def __init__(self, ignored: Entity) -> None:
        self._ignored = ignored
        self._arrived: dict[Entity, Box] = {}
        self._left: list[Box] = []

    def take(self) -> list[Box]:
        if not (self._arrived or self._left):
            return []
        boxes = [*self._left, *self._arrived.values()]
        self._arrived, self._left = {}, []
        return boxes

    def note_arrival(self, entity: Entity) -> None:
        if entity is not self._ignored:
            self._arrived[entity] = entity.box

    def note_departure(self, entity: Entity) -> None:
        if entity is not self._ignored and self._arrived.pop(entity, None) is None:
            self._left.append(entity.box)


@mypyc_attr(serializable=True)
class Surface:
    """Factorio leaves the order of a search open. Ours goes by cells, row by row, and by age within a cell."""

    def __init__(self) -> None:
        self.water: frozenset[Tile] = frozenset()
        self._wet_squares: set[int] = set()
        self._by_kind: defaultdict[str, dict[Entity, None]] = defaultdict(dict)
        self._cells: dict[int, list[Entity]] = {}
        self._ages = Numbers()
        self.path_tiles_searched = 0  # ever, as a measure of work
        self.changes: Changes | None = None  # for a reader who asks now and then

    def add(self, entity: Entity) -> None:
        cells = _cells(entity.box)
        entity.search_order = cells[0] * _AGES + next(self._ages)
        self._by_kind[entity.kind][entity] = None
        for cell in cells:
            self._cells.setdefault(cell, []).append(entity)
        if self.changes:
            self.changes.note_arrival(entity)

    def remove(self, entity: Entity) -> None:
        del self._by_kind[entity.kind][entity]
        for cell in _cells(entity.box):
            self._cells[cell].remove(entity)
        if self.changes:
            self.changes.note_departure(entity)

    def all(self, kinds: Kinds) -> list[Entity]:
        return sorted([entity for group in self._of_kinds(kinds) for entity in group], key=_IN_SEARCH_ORDER)

    def census(self, kinds: Kinds) -> list[tuple[EntityPrototype, int]]:
        """How many there are of each of these kinds."""
        return [(next(iter(group)).prototype, len(group)) for group in self._of_kinds(kinds) if group]

    def touching(self, area: Box, kinds: Kinds = ANY_KIND) -> list[Entity]:
        """The entities whose collision boxes meet the area, if only at an edge."""
        cells = (area.right - area.left + _CELL) * (area.bottom - area.top + _CELL) / (_CELL * _CELL)
        groups = self._of_kinds(kinds) if cells > _FEW_CELLS else None
        if groups is not None and sum([len(group) for group in groups]) < cells * _ENTITIES_PER_CELL:
            found = [entity for group in groups for entity in group if entity.box.touches(area)]
        else:
            found = self._in_cells(area, kinds)
        if len(found) > 1:
            found.sort(key=_IN_SEARCH_ORDER)
        return found

    def within(self, centre: Position, radius: float, kinds: Kinds) -> list[Entity]:
        """The entities whose own centres are that near."""
        near = self.touching(Box.around(centre, radius), kinds)
        return [entity for entity in near if dist(entity.position, centre) <= radius]

    def colliding(self, area: Box, layers: frozenset[str]) -> list[Entity]:
        return self.touching(area, colliding_with(layers))

    def set_water(self, tiles: Iterable[Tile]) -> None:
        self.water = frozenset(tiles)
        self._wet_squares = {y // _SQUARE * _ROW + x // _SQUARE for x, y in self.water}

    def water_in(self, area: Box) -> list[Tile]:
        """Row by row. It is quick for a small area with no water near."""
        first_column, last_column = floor(area.left) // _SQUARE, floor(area.right) // _SQUARE
        for row in range(floor(area.top) // _SQUARE, floor(area.bottom) // _SQUARE + 1):
            for column in range(first_column, last_column + 1):
                if row * _ROW + column in self._wet_squares:
                    return [tile for tile in area.tiles() if tile in self.water]
        return []

    def _of_kinds(self, kinds: Kinds) -> list[dict[Entity, None]]:
        return [entities for kind, entities in self._by_kind.items() if kind in kinds]

    def _in_cells(self, area: Box, kinds: Kinds) -> list[Entity]:
        found = []
        first_row, first_column = _cell_at(area.top), _cell_at(area.left)
        last_row, last_column = _cell_at(area.bottom), _cell_at(area.right)
        for row in range(first_row, last_row + 1):
            for column in range(first_column, last_column + 1):
                for entity in self._cells.get(row * _ROW + column, _NOTHING):
                    box = entity.box
                    # One that lies in several of these cells counts in the first.
                    if (
                        box.touches(area)
                        and (row == first_row or box.top >= row * _CELL)
                        and (column == first_column or box.left >= column * _CELL)
                        and (kinds is ANY_KIND or entity.kind in kinds)
                    ):
                        found.append(entity)
        return found
