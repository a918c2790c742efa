"""Where everything is: water, and an index of the entities for searches."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count, product
from math import floor
from operator import attrgetter
from typing import Final

from lab.engine.geometry import Box, Tile
from lab.engine.prototypes import ENTITIES, EntityPrototype
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import FORCES

Kinds = frozenset[str]  # of entities: see `Entity.kind`

_CELL: Final = 2  # tiles to the side of a cell
_MOST_CELLS: Final = 100  # a search any wider goes through the entities of each kind instead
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


def _cells(box: Box) -> Iterable[Tile]:
    left, top, right, bottom = box
    columns = range(floor(left / _CELL), floor(right / _CELL) + 1)
    return product(columns, range(floor(top / _CELL), floor(bottom / _CELL) + 1))


def _ignore_change(left: float, top: float, right: float, bottom: float) -> None:
    pass


class Surface:
    """Factorio leaves the order of a search open. Ours goes by cells, row by row, and by age within a cell."""

    def __init__(self) -> None:
        self.water: set[Tile] = set()
        self._by_kind: defaultdict[str, dict[Entity, None]] = defaultdict(dict)
        self._cells: dict[Tile, list[Entity]] = {}
        self._ages = count()
        self.path_tiles_searched = 0  # ever, as a measure of work
        self.on_change: Callable[[float, float, float, float], None] = _ignore_change

    def add(self, entity: Entity) -> None:
        box = entity.box
        entity.search_order = (floor(box.top / _CELL), floor(box.left / _CELL), next(self._ages))
        self._by_kind[entity.kind][entity] = None
        for cell in _cells(box):
            self._cells.setdefault(cell, []).append(entity)
        self.on_change(*box)

    def remove(self, entity: Entity) -> None:
        del self._by_kind[entity.kind][entity]
        for cell in _cells(entity.box):
            self._cells[cell].remove(entity)
        self.on_change(*entity.box)

    def all(self, kinds: Kinds) -> list[Entity]:
        return sorted((entity for group in self._of_kinds(kinds) for entity in group), key=_IN_SEARCH_ORDER)

    def touching(self, area: Box, kinds: Kinds = ANY_KIND) -> list[Entity]:
        """The entities whose collision boxes meet the area, if only at an edge."""
        left, top, right, bottom = area
        if (right - left + _CELL) * (bottom - top + _CELL) > _MOST_CELLS * _CELL * _CELL:
            near = [entity for group in self._of_kinds(kinds) for entity in group]
        else:
            cells = [cell for cell in map(self._cells.get, _cells(area)) if cell]
            near = [entity for cell in cells for entity in cell if entity.kind in kinds]
        found = {
            entity
            for entity in near
            if (box := entity.box)[0] <= right and box[2] >= left and box[1] <= bottom and box[3] >= top
        }
        return sorted(found, key=_IN_SEARCH_ORDER)

    def colliding(self, area: Box, layers: frozenset[str]) -> list[Entity]:
        return self.touching(area, colliding_with(layers))

    def touches_water(self, area: Box) -> bool:
        return not self.water.isdisjoint(area.tiles())

    def _of_kinds(self, kinds: Kinds) -> list[dict[Entity, None]]:
        return [entities for kind, entities in self._by_kind.items() if kind in kinds]
