"""Tiles, directions, and the search for a walk."""

import heapq
from collections.abc import Callable, Container
from itertools import groupby
from math import floor

Tile = tuple[int, int]
Point = tuple[float, float]

HEADINGS = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}
FACING = {heading: letter for letter, heading in HEADINGS.items()}
OPPOSITE = {"N": "S", "E": "W", "S": "N", "W": "E"}

STEP = 7 * 38 / 256  # tiles in a "step" stride: 7 ticks at 38/256 of a tile
_HALF_WIDTH = 0.22  # of the character, with a little to spare
_TURN_COST = 3  # in steps; fewer turns mean fewer tool calls
_MOST_NODES = 40_000


def ahead(tile: Tile, facing: str, distance: int = 1) -> Tile:
    dx, dy = HEADINGS[facing]
    return tile[0] + dx * distance, tile[1] + dy * distance


def tile_at(point: Point) -> Tile:
    return floor(point[0]), floor(point[1])


def square(corner: Tile) -> set[Tile]:
    """The tiles under a drill or a furnace."""
    x, y = corner
    return {(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)}


def touches(point: Point, tiles: Container[Tile]) -> bool:
    """Whether a character standing there would overlap any of the tiles."""
    west, east = floor(point[0] - _HALF_WIDTH), floor(point[0] + _HALF_WIDTH)
    north, south = floor(point[1] - _HALF_WIDTH), floor(point[1] + _HALF_WIDTH)
    return (west, north) in tiles or (east, north) in tiles or (west, south) in tiles or (east, south) in tiles


def find_walk(
    start: Point, obstacles: Container[Tile], remaining: Callable[[Point], float]
) -> list[tuple[str, int]] | None:
    """Stretches of (direction, steps) to a place where the `remaining` distance is 0, or None if there is no way.

    This is A* over the exact points that whole steps reach. A step is not one tile, so a plan on tiles would drift.
    """
    queue: list[tuple[float, int, int, int, str]] = [(0, 0, 0, 0, "")]
    seen: set[tuple[int, int]] = set()
    while queue and len(seen) < _MOST_NODES:
        _, negative_cost, i, j, route = heapq.heappop(queue)  # ties go to the route that is furthest along
        if (i, j) in seen:
            continue
        seen.add((i, j))
        if remaining((start[0] + i * STEP, start[1] + j * STEP)) <= 0:
            return [(direction, len(list(steps))) for direction, steps in groupby(route)]
        for direction, (di, dj) in HEADINGS.items():
            point = start[0] + (i + di) * STEP, start[1] + (j + dj) * STEP
            if (i + di, j + dj) not in seen and not touches(point, obstacles):
                cost = 1 - negative_cost + _TURN_COST * (route[-1:] != direction)
                heapq.heappush(queue, (cost + remaining(point), -cost, i + di, j + dj, route + direction))
    return None
