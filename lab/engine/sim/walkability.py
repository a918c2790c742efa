"""Where a walker can stand, and how far it can get.

The ground is surveyed in squares of 8 by 8 tiles. A set of tiles in one is a number with a bit for each, row by row, so
a whole square floods in a few shifts.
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

_SIDE: Final = 8
_LAST: Final = _SIDE - 1
_ALL: Final = (1 << _SIDE * _SIDE) - 1
_NORTH_ROW: Final = (1 << _SIDE) - 1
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
        self._surveyed: dict[Square, tuple[int, int]] = {}

    def at(self, x: int, y: int) -> int:
        square, bit = _locate((x, y))
        built_on, blocked = self.obstacles(square)
        return BLOCKED if blocked & bit else BUILT_ON if built_on & bit else OPEN

    def obstacles(self, square: Square) -> tuple[int, int]:
        """Its tiles that are built on, and those that are blocked."""
        found = self._surveyed.get(square)
        if found is None:
            found = self._surveyed[square] = self._survey(square[0] * _SIDE, square[1] * _SIDE)
        return found

    def _survey(self, west: int, north: int) -> tuple[int, int]:
        walker, built_on, blocked = self._walker, 0, 0
        left, top, right, bottom = walker.box.placed(centre_of((west, north)))
        swept = Box(left, top, right + _LAST, bottom + _LAST)
        for entity in self._surface.colliding(swept, walker.layers):
            if entity is not walker.ignored:
                box = entity.box
                touching = _rectangle(
                    ceil(box.left - right), ceil(box.top - bottom), floor(box.right - left), floor(box.bottom - top)
                )
                if entity.force is walker.passes_through:
                    built_on |= touching
                else:
                    blocked |= touching
        for x, y in self._surface.water_in(swept):
            blocked |= _rectangle(x + 1 - ceil(right), y + 1 - ceil(bottom), x - floor(left), y - floor(top))
        return built_on, blocked


class Flood:
    """Spreads from some tiles to all that can be walked to. No diagonal cuts a corner, so none would reach more."""

    def __init__(self, walkability: Walkability, origins: Iterable[Tile]) -> None:
        self._walkability = walkability
        self._reached: defaultdict[Square, int] = defaultdict(int)
        self._arrivals = deque(map(_locate, origins))

    def covers(self, tile: Tile) -> bool:
        square, bit = _locate(tile)
        return bool(self._reached[square] & bit)

    def spread(self) -> bool:
        """Fills one more square, or says that there is none."""
        while self._arrivals:
            square, seeds = self._arrivals.popleft()
            free = _ALL & ~(self._walkability.obstacles(square)[1] | self._reached[square])
            if filled := seeds & free:
                while (wider := _grown(filled) & free) != filled:
                    filled = wider
                self._reached[square] |= filled
                self._arrivals.extend(arrival for arrival in _border_tiles(square, filled) if arrival[1])
                return True
        return False


def _locate(tile: Tile) -> tuple[Square, int]:
    x, y = tile
    return (x // _SIDE, y // _SIDE), 1 << y % _SIDE * _SIDE + x % _SIDE


def _rectangle(left: int, top: int, right: int, bottom: int) -> int:
    """The tiles of a square in these columns and rows, the last included."""
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, _LAST), min(bottom, _LAST)
    if left > right or top > bottom:
        return 0
    columns = ((2 << right) - (1 << left)) * _WEST_COLUMN
    return columns & (1 << _SIDE * (bottom + 1)) - (1 << _SIDE * top)


def _grown(tiles: int) -> int:
    return tiles | (tiles & ~_EAST_COLUMN) << 1 | (tiles & ~_WEST_COLUMN) >> 1 | tiles << _SIDE | tiles >> _SIDE


def _border_tiles(square: Square, tiles: int) -> Iterator[tuple[Square, int]]:
    """Each neighbouring square, with its tiles that are beside these."""
    x, y = square
    yield (x, y - 1), (tiles & _NORTH_ROW) << _SIDE * _LAST
    yield (x + 1, y), (tiles & _EAST_COLUMN) >> _LAST
    yield (x, y + 1), tiles >> _SIDE * _LAST
    yield (x - 1, y), (tiles & _WEST_COLUMN) << _LAST
