"""Paths over tile centres, in eight directions, by A* with the weights of the game's own path finder settings."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import product
from math import ceil, dist, floor, inf

from lab.engine.errors import Unsimulated
from lab.engine.geometry import Box, Position, Tile, centre_of, tile_at
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import Force
from lab.engine.sim.surface import Surface

# Whole numbers, so that equal costs are equal and ties break the same way everywhere.
_STRAIGHT, _DIAGONAL = 100, 141
_GOAL_PRESSURE = 2  # what is left counts double, so a path is found quickly and need not be the shortest
_INTO_BUILDING, _ON_THROUGH_BUILDING = 10 * _STRAIGHT, 3 * _STRAIGHT
_LONGEST_SEARCH = 200_000  # tiles
_PATIENCE = 200  # tiles searched before we ask whether the goal is walled in

_OPEN, _BUILT_ON, _BLOCKED = 0, 1, 3  # so that `|` gives the worse of two
_SURVEYED = 8  # tiles to the side of the square that one search covers


@dataclass(frozen=True)
class PathRequest:
    start: Position
    goal: Position
    box: Box  # of the walker
    layers: frozenset[str]
    radius: float  # how near is near enough, if the walker does not fit at the goal
    ignored: Entity | None = None
    passes_through: Force | None = None


class Terrain(dict[Tile, int]):
    """What the walker meets on the centre of each tile. It is surveyed a square at a time, as the search gets there."""

    def __init__(self, surface: Surface, request: PathRequest) -> None:
        self._surface, self._request = surface, request
        self._walker = request.box.placed(centre_of((0, 0)))
        self._underfoot = list(self._walker.tiles())

    def __missing__(self, tile: Tile) -> int:
        west, north = (coordinate - coordinate % _SURVEYED for coordinate in tile)
        east, south = west + _SURVEYED - 1, north + _SURVEYED - 1
        left, top, right, bottom = self._walker
        request, water = self._request, self._surface.water
        square = dict.fromkeys(product(range(west, east + 1), range(north, south + 1)), _OPEN)
        swept = Box(west + left, north + top, east + right, south + bottom)
        for entity in self._surface.colliding(swept, request.layers):
            if entity is not request.ignored:
                box, state = entity.box, _BUILT_ON if entity.force is request.passes_through else _BLOCKED
                columns = range(max(west, ceil(box.left - right)), min(east, floor(box.right - left)) + 1)
                rows = range(max(north, ceil(box.top - bottom)), min(south, floor(box.bottom - top)) + 1)
                for touching in product(columns, rows):
                    square[touching] |= state
        if self._surface.touches_water(swept):
            for x, y in square:
                if any((x + dx, y + dy) in water for dx, dy in self._underfoot):
                    square[x, y] = _BLOCKED
        self.update(square)
        return square[tile]


def find_path(surface: Surface, request: PathRequest) -> list[Position] | None:
    """One waypoint a tile, from the start's own. None if the goal cannot be reached."""
    terrain = Terrain(surface, request)
    start, goal = tile_at(request.start), tile_at(request.goal)
    ends = {goal}
    if terrain[goal] == _BLOCKED:
        near = Box.around(request.goal, request.radius).tiles()
        ends.update(tile for tile in near if dist(centre_of(tile), request.goal) <= request.radius)
    round_the_goal: Iterator[Tile] | None = _flood(ends, terrain)
    came_from: dict[Tile, Tile | None] = {start: None}
    costs = {start: 0}
    frontier = [(0, 0, start)]
    searched: set[Tile] = set()
    while frontier:
        _, _, tile = heappop(frontier)
        if tile in ends:
            return _waypoints(tile, came_from)
        if tile in searched:
            continue
        searched.add(tile)
        if len(searched) > _LONGEST_SEARCH:
            raise Unsimulated(f"a path that takes a search of over {_LONGEST_SEARCH} tiles")
        if round_the_goal and len(searched) > _PATIENCE:
            flooded = next(round_the_goal, None)
            if flooded is None:
                return None
            if flooded in costs:
                round_the_goal = None
        so_far, penalty = costs[tile], _ON_THROUGH_BUILDING if terrain[tile] else _INTO_BUILDING
        for neighbour, length, worst in _steps(tile, terrain):
            if worst == _BLOCKED or neighbour in searched:
                continue
            cost = so_far + length + penalty * worst
            if cost < costs.get(neighbour, inf):
                costs[neighbour], came_from[neighbour] = cost, tile
                dx, dy = abs(goal[0] - neighbour[0]), abs(goal[1] - neighbour[1])
                ahead = _STRAIGHT * (dx + dy) + (_DIAGONAL - 2 * _STRAIGHT) * min(dx, dy)
                heappush(frontier, (cost + _GOAL_PRESSURE * ahead, ahead, neighbour))
    return None


def _sides(tile: Tile) -> tuple[Tile, Tile, Tile, Tile]:
    x, y = tile
    return (x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)


def _steps(tile: Tile, terrain: Terrain) -> Iterator[tuple[Tile, int, int]]:
    """Each neighbour, with its distance and the worst ground on the way. No diagonal cuts a corner."""
    north, east, south, west = sides = [(side, _STRAIGHT, terrain[side]) for side in _sides(tile)]
    yield from sides
    for (x, _), _, across in (east, west):
        for (_, y), _, along in (north, south):
            yield (x, y), _DIAGONAL, across | along | terrain[x, y]


def _flood(origins: set[Tile], terrain: Terrain) -> Iterator[Tile]:
    """Since no corner is cut, diagonals would reach nothing more."""
    seen, queue = set(origins), deque(sorted(origins))
    while queue:
        if terrain[tile := queue.popleft()] != _BLOCKED:
            yield tile
            for side in _sides(tile):
                if side not in seen:
                    seen.add(side)
                    queue.append(side)


def _waypoints(end: Tile, came_from: dict[Tile, Tile | None]) -> list[Position]:
    tiles = [end]
    while (previous := came_from[tiles[-1]]) is not None:
        tiles.append(previous)
    return [centre_of(tile) for tile in reversed(tiles)]
