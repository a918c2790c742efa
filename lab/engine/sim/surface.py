"""Where everything is: water, and an index of the entities for searches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import floor
from operator import attrgetter

from lab.engine.geometry import Box, Tile
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import Force

Kinds = Callable[[EntityPrototype, Force], bool]

_CELL = 2  # tiles to the side of a cell
_MOST_CELLS = 100  # a search any wider goes through the entities of each kind instead
_IN_SEARCH_ORDER = attrgetter("search_order")


def _cells(box: Box) -> Iterator[Tile]:
    columns = range(floor(box.left / _CELL), floor(box.right / _CELL) + 1)
    return ((x, y) for y in range(floor(box.top / _CELL), floor(box.bottom / _CELL) + 1) for x in columns)


class Surface:
    """Factorio leaves the order of a search open. Ours goes by cells, row by row, and by age within a cell."""

    def __init__(self) -> None:
        self.water: set[Tile] = set()
        self.kinds: defaultdict[tuple[EntityPrototype, Force], dict[Entity, None]] = defaultdict(dict)
        self._cells: dict[Tile, list[Entity]] = {}
        self._ages = count()

    def add(self, entity: Entity) -> None:
        box = entity.box
        entity.search_order = (floor(box.top / _CELL), floor(box.left / _CELL), next(self._ages))
        self.kinds[entity.prototype, entity.force][entity] = None
        for cell in _cells(box):
            self._cells.setdefault(cell, []).append(entity)

    def remove(self, entity: Entity) -> None:
        del self.kinds[entity.prototype, entity.force][entity]
        for cell in _cells(entity.box):
            self._cells[cell].remove(entity)

    def all(self, kinds: Kinds) -> list[Entity]:
        return sorted(self._of_kinds(kinds), key=_IN_SEARCH_ORDER)

    def touching(self, area: Box, kinds: Kinds | None = None) -> list[Entity]:
        """The entities whose collision boxes meet the area, if only at an edge."""
        left, top, right, bottom = area
        candidates: Iterable[Entity]
        if (right - left + _CELL) * (bottom - top + _CELL) > _MOST_CELLS * _CELL * _CELL:
            candidates, kinds = self._of_kinds(kinds), None
        else:
            candidates = set()
            for cell in _cells(area):
                candidates.update(self._cells.get(cell, ()))
        found = [
            entity
            for entity in candidates
            if (box := entity.box)[0] <= right and box[2] >= left and box[1] <= bottom and box[3] >= top
            if kinds is None or kinds(entity.prototype, entity.force)
        ]
        found.sort(key=_IN_SEARCH_ORDER)
        return found

    def colliding(self, area: Box, layers: frozenset[str]) -> list[Entity]:
        return self.touching(area, lambda prototype, _: not layers.isdisjoint(prototype.collision_mask))

    def touches_water(self, area: Box) -> bool:
        return not self.water.isdisjoint(area.tiles())

    def _of_kinds(self, kinds: Kinds | None) -> Iterator[Entity]:
        for kind, entities in self.kinds.items():
            if kinds is None or kinds(*kind):
                yield from entities
