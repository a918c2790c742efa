"""The map, and what is planned to stand on it. The league always plays on FLE's lab map."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from players.engineer import Infeasible


class Direction(Enum):
    """As `place_entity` means it: the way a belt runs, an inserter throws, a pipe dives or a pump pumps."""

    UP = (0, -1)
    RIGHT = (1, 0)
    DOWN = (0, 1)
    LEFT = (-1, 0)

    def __init__(self, x: int, y: int) -> None:
        self.x, self.y = x, y

    @property
    def opposite(self) -> "Direction":
        return DIRECTIONS[DIRECTIONS.index(self) - 2]


DIRECTIONS = tuple(Direction)


class Tile(NamedTuple):
    x: int
    y: int

    def step(self, direction: Direction, count: int = 1) -> "Tile":
        return Tile(self.x + direction.x * count, self.y + direction.y * count)

    def neighbours(self) -> list["Tile"]:
        return [self.step(direction) for direction in DIRECTIONS]

    def distance(self, other: "Tile") -> int:
        """As a belt runs, not as the crow flies."""
        return abs(self.x - other.x) + abs(self.y - other.y)


class Area(NamedTuple):
    x: int
    y: int
    width: int = 1
    height: int = 1

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def tiles(self) -> Iterator[Tile]:
        return (Tile(self.x + dx, self.y + dy) for dy in range(self.height) for dx in range(self.width))

    def grown(self, sideways: int, upright: int) -> "Area":
        return Area(self.x - sideways, self.y - upright, self.width + 2 * sideways, self.height + 2 * upright)

    def overlaps(self, other: "Area") -> bool:
        return -self.width < self.x - other.x < other.width and -self.height < self.y - other.y < other.height


GROUNDS = Area(-96, -17, 154, 124)  # inside the fence of trees
LAKES = Area(-21, -3, 11, 24), Area(-21, 70, 11, 25)
PATCHES = {
    "stone": Area(-71, -1, 24, 22),
    "coal": Area(15, -4, 24, 25),
    "copper-ore": Area(-71, 70, 24, 26),
    "iron-ore": Area(15, 70, 24, 26),
    "crude-oil": Area(16, 39, 24, 12),  # a well in the middle of every three tiles by three
}
SHORE = Tile(-10, 9)  # with the lake to its left
CAMP = Area(15, 92, 16, 4)  # on iron ore, for the burner drills of the workshop

_DRY_LAND = frozenset(GROUNDS.tiles()) - {tile for area in (*LAKES, CAMP) for tile in area.grown(1, 1).tiles()}


@dataclass(frozen=True)
class Piece:
    """One call of `place_entity`."""

    name: str
    area: Area
    direction: Direction = Direction.UP
    recipe: str | None = None
    electric: bool = False


class Layout:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.plots = [*LAKES, CAMP]  # no row may be laid on these
        self.vacant = set(_DRY_LAND)
        self.reserved: set[Tile] = set()  # no route may be laid on these
        self.pipes: dict[Tile, str] = {}  # with their fluids
        self.tunnels: set[tuple[Tile, Direction]] = set()

    def is_open(self, tile: Tile) -> bool:
        return tile in self.vacant and tile not in self.reserved

    def bill(self) -> Counter[str]:
        return Counter(piece.name for piece in self.pieces)

    def add(self, piece: Piece) -> None:
        tiles = set(piece.area.tiles())
        if not tiles <= self.vacant:
            raise Infeasible(f"no room for a {piece.name} at {piece.area.centre}")
        self.vacant -= tiles
        self.pieces.append(piece)

    def add_belt(self, tile: Tile, direction: Direction) -> None:
        self.add(Piece("transport-belt", Area(*tile), direction))

    def add_inserter(self, tile: Tile, direction: Direction, reach: int) -> None:
        self.add(Piece("inserter" if reach == 1 else "long-handed-inserter", Area(*tile), direction, electric=True))

    def add_pipe(self, tile: Tile, fluid: str) -> None:
        if self.pipes.get(tile) != fluid:
            self.add(Piece("pipe", Area(*tile)))
            self.pipes[tile] = fluid

    def add_tunnel(self, start: Tile, direction: Direction, length: int) -> None:
        """Two pipes-to-ground, `length` steps apart."""
        self.add(Piece("pipe-to-ground", Area(*start), direction))
        self.add(Piece("pipe-to-ground", Area(*start.step(direction, length)), direction.opposite))
        for count in range(length + 1):
            self.tunnels |= {(start.step(direction, count), way) for way in (direction, direction.opposite)}
