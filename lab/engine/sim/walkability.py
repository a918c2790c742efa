"""Where a walker can stand, and how far it can get.

The ground is surveyed in squares of 8 by 8 tiles. For a flood, a set of tiles in one is a number with a bit for each,
row by row, so a whole square floods in a few shifts.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil, floor
from typing import Final

from lab.engine.geometry import Box, Tile, centre_of
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import Force
from lab.engine.sim.surface import Surface

# So that `|` gives the worse of two
OPEN: Final = 0
BUILT_ON: Final = 1
BLOCKED: Final = 3

Square = tuple[int, int]

SIDE: Final = 8
_LAST: Final = SIDE - 1
_ALL: Final = (1 << SIDE * SIDE) - 1
_NORTH_ROW: Final = (1 << SIDE) - 1
_WEST_COLUMN: Final = _ALL // _NORTH_ROW
_EAST_COLUMN: Final = _WEST_COLUMN << _LAST


@dataclass(frozen=True)
class Walker:
    box: Box
    layers: frozenset[str]
    ignored: Entity | None = None
    passes_through: Force | None = None


class Walkability:
    """What the walker meets on the centre of each tile. A square is surveyed when it is first asked about."""

    def __init__(self, surface: Surface, walker: Walker) -> None:
        self._surface, self._walker = surface, walker
        self._surveyed: dict[Square, list[int]] = {}

    def at(self, x: int, y: int) -> int:
        return self.grounds((x // SIDE, y // SIDE))[y % SIDE * SIDE + x % SIDE]

    def grounds(self, square: Square) -> list[int]:
        """Row by row."""
        found = self._surveyed.get(square)
        if found is None:
            found = self._surveyed[square] = self._survey(square[0] * SIDE, square[1] * SIDE)
        return found

    def _survey(self, west: int, north: int) -> list[int]:
        walker, grounds = self._walker, [OPEN] * (SIDE * SIDE)
        left, top, right, bottom = walker.box.placed(centre_of((west, north))).edges
        swept = Box(left, top, right + _LAST, bottom + _LAST)
        for entity in self._surface.colliding(swept, walker.layers):
            if entity is not walker.ignored:
                box, ground = entity.box, BUILT_ON if entity.force is walker.passes_through else BLOCKED
                first = ceil(box.left - right), ceil(box.top - bottom)
                _mark(grounds, ground, first, (floor(box.right - left), floor(box.bottom - top)))
        for x, y in self._surface.water_in(swept):
            _mark(grounds, BLOCKED, (x + 1 - ceil(right), y + 1 - ceil(bottom)), (x - floor(left), y - floor(top)))
        return grounds


class Flood:
    """Spreads from some tiles to all that can be walked to. No diagonal cuts a corner, so none would reach more."""

    def __init__(self, walkability: Walkability, origins: Iterable[Tile]) -> None:
        self._walkability = walkability
        self._reached: defaultdict[Square, int] = defaultdict(int)
        self._unblocked: dict[Square, int] = {}
        self._arrivals = deque(map(_locate, origins))

    def covers(self, tile: Tile) -> bool:
        square, bit = _locate(tile)
        return bool(self._reached[square] & bit)

    def spread(self) -> bool:
        """Fills one more square, or says that there is none."""
        while self._arrivals:
            square, seeds = self._arrivals.popleft()
            free = self._unblocked_in(square) & ~self._reached[square]
            if filled := seeds & free:
                while (wider := _grown(filled) & free) != filled:
                    filled = wider
                self._reached[square] |= filled
                self._arrivals.extend(arrival for arrival in _border_tiles(square, filled) if arrival[1])
                return True
        return False

    def _unblocked_in(self, square: Square) -> int:
        tiles = self._unblocked.get(square)
        if tiles is None:
            tiles = _ALL
            for index, ground in enumerate(self._walkability.grounds(square)):
                if ground == BLOCKED:
                    tiles ^= 1 << index
            self._unblocked[square] = tiles
        return tiles


def _locate(tile: Tile) -> tuple[Square, int]:
    x, y = tile
    return (x // SIDE, y // SIDE), 1 << y % SIDE * SIDE + x % SIDE


def _mark(grounds: list[int], ground: int, first: Tile, last: Tile) -> None:
    """The tiles of a square from one corner to the other, both included, become at least this bad."""
    for y in range(max(first[1], 0), min(last[1], _LAST) + 1):
        for x in range(max(first[0], 0), min(last[0], _LAST) + 1):
            grounds[y * SIDE + x] |= ground


def _grown(tiles: int) -> int:
    return tiles | (tiles & ~_EAST_COLUMN) << 1 | (tiles & ~_WEST_COLUMN) >> 1 | tiles << SIDE | tiles >> SIDE


def _border_tiles(square: Square, tiles: int) -> Iterator[tuple[Square, int]]:
    """Each neighbouring square, with its tiles that are beside these."""
    x, y = square
    yield (x, y - 1), (tiles & _NORTH_ROW) << SIDE * _LAST
    yield (x + 1, y), (tiles & _EAST_COLUMN) >> _LAST
    yield (x, y + 1), tiles >> SIDE * _LAST
    yield (x - 1, y), (tiles & _WEST_COLUMN) << _LAST
