"""Positions, directions and boxes. x grows east and y south; the game stores both in 256ths of a tile."""

from math import ceil, floor, trunc
from typing import Final, final

from mypy_extensions import mypyc_attr

Position = tuple[float, float]
Tile = tuple[int, int]

NORTH: Final = 0
EAST: Final = 2
SOUTH: Final = 4
WEST: Final = 6
DIRECTIONS: Final = NORTH, EAST, SOUTH, WEST
STEP: Final = {NORTH: (0, -1), EAST: (1, 0), SOUTH: (0, 1), WEST: (-1, 0)}


def fixed_point(position: Position) -> Position:
    return trunc(position[0] * 256) / 256, trunc(position[1] * 256) / 256


def tile_at(position: Position) -> Tile:
    return floor(position[0]), floor(position[1])


def centre_of(tile: Tile) -> Position:
    return tile[0] + 0.5, tile[1] + 0.5


def turned(direction: int, quarters: int) -> int:
    """The direction after so many quarter turns clockwise."""
    return (direction + 2 * quarters) % 8


def stepped(tile: Tile, direction: int, distance: int = 1) -> Tile:
    dx, dy = STEP[direction]
    return tile[0] + dx * distance, tile[1] + dy * distance


def placed(offset: Position, origin: Position, direction: int) -> Position:
    """Where an offset, given for an entity that faces north, lies for one at `origin` facing `direction`."""
    x, y = fixed_point(offset)
    for _ in range(direction // 2):
        x, y = -y, x
    return origin[0] + x, origin[1] + y


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Box:
    """Nothing changes one. It is no named tuple, since that is ten times slower once compiled."""

    __slots__ = ("bottom", "left", "right", "top")

    def __init__(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left, self.top, self.right, self.bottom = left, top, right, bottom

    def __reduce__(self) -> tuple[type, tuple[float, float, float, float]]:
        return Box, self.edges

    @staticmethod
    def between(corner: Position, opposite: Position) -> "Box":
        (left, top), (right, bottom) = fixed_point(corner), fixed_point(opposite)
        if left > right:
            left, right = right, left
        if top > bottom:
            top, bottom = bottom, top
        return Box(left, top, right, bottom)

    @staticmethod
    def around(centre: Position, reach: float) -> "Box":
        x, y = centre
        return Box(x - reach, y - reach, x + reach, y + reach)

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def tile_width(self) -> int:
        return ceil(self.right - self.left)

    @property
    def tile_height(self) -> int:
        return ceil(self.bottom - self.top)

    def placed(self, origin: Position, direction: int = NORTH) -> "Box":
        left, top, right, bottom = self.edges
        for _ in range(direction // 2):
            left, top, right, bottom = -bottom, left, -top, right
        x, y = origin
        return Box(x + left, y + top, x + right, y + bottom)

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def touches(self, other: "Box") -> bool:
        """Whether they overlap or meet at an edge."""
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def contains(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def tiles(self) -> list[Tile]:
        """The tiles that the box covers a part of, row by row."""
        left, right = floor(self.left), ceil(self.right)
        return [(x, y) for y in range(floor(self.top), ceil(self.bottom)) for x in range(left, right)]
