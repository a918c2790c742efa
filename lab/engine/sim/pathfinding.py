"""Paths over tile centres, in eight directions, by A* with the weights of the game's own path finder settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from math import dist, inf

from lab.engine.errors import Unsimulated
from lab.engine.geometry import Box, Position, Tile, centre_of, tile_at
from lab.engine.sim.surface import Surface
from lab.engine.sim.walkability import BLOCKED, Flood, Walkability, Walker

# Whole numbers, so that equal costs are equal and ties break the same way everywhere.
_STRAIGHT, _DIAGONAL = 100, 141
_HEURISTIC_WEIGHT = 2  # what is left counts double, so a path is found quickly and need not be the shortest
_INTO_BUILDING, _ON_THROUGH_BUILDING = 10 * _STRAIGHT, 3 * _STRAIGHT
_LONGEST_SEARCH = 200_000  # tiles
_TILES_BEFORE_FLOOD = 200  # tiles searched before we ask whether the goal is cut off
_TILES_PER_FLOOD = 8  # searched from then on, between two askings


@dataclass(frozen=True)
class PathRequest:
    start: Position
    goal: Position
    walker: Walker
    radius: float  # how near is near enough, if the walker does not fit at the goal


def find_path(surface: Surface, request: PathRequest) -> list[Position] | None:
    """One waypoint a tile, from the start's own. None if the goal cannot be reached."""
    walkability = Walkability(surface, request.walker)
    start, goal = tile_at(request.start), tile_at(request.goal)
    ends = {goal}
    if walkability[goal] == BLOCKED:
        if 4 * request.radius**2 > _LONGEST_SEARCH:
            raise Unsimulated(f"a path whose goal is over {_LONGEST_SEARCH} tiles in size")
        near = Box.around(request.goal, request.radius).tiles()
        ends.update(tile for tile in near if dist(centre_of(tile), request.goal) <= request.radius)
    cut_off: Iterator[bool] | None = None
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
        surface.path_tiles_searched += 1
        if len(searched) > _LONGEST_SEARCH:
            raise Unsimulated(f"a path that takes a search of over {_LONGEST_SEARCH} tiles")
        if len(searched) > _TILES_BEFORE_FLOOD and not len(searched) % _TILES_PER_FLOOD:
            cut_off = cut_off or _is_cut_off(tile, ends, walkability)
            if next(cut_off, False):
                return None
        so_far, penalty = costs[tile], _ON_THROUGH_BUILDING if walkability[tile] else _INTO_BUILDING
        for neighbour, length, worst in _steps(tile, walkability):
            if worst == BLOCKED or neighbour in searched:
                continue
            cost = so_far + length + penalty * worst
            if cost < costs.get(neighbour, inf):
                costs[neighbour], came_from[neighbour] = cost, tile
                dx, dy = abs(goal[0] - neighbour[0]), abs(goal[1] - neighbour[1])
                ahead = _STRAIGHT * (dx + dy) + (_DIAGONAL - 2 * _STRAIGHT) * min(dx, dy)
                heappush(frontier, (cost + _HEURISTIC_WEIGHT * ahead, ahead, neighbour))
    return None


def _steps(tile: Tile, walkability: Walkability) -> Iterator[tuple[Tile, int, int]]:
    """Each neighbour, with its distance and the worst ground on the way. No diagonal cuts a corner."""
    x, y = tile
    sides = [(side, _STRAIGHT, walkability[side]) for side in ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))]
    north, east, south, west = sides
    yield from sides
    for (x, _), _, across in (east, west):
        for (_, y), _, along in (north, south):
            yield (x, y), _DIAGONAL, across | along | walkability[x, y]


def _is_cut_off(tile: Tile, ends: set[Tile], walkability: Walkability) -> Iterator[bool]:
    """Says no until it knows. Either side may be the one that is fenced in, so it floods from both."""
    outward, inward = Flood(walkability, [tile]), Flood(walkability, ends)
    while not inward.covers(tile) and inward.spread() and outward.spread():
        yield False
    yield not (inward.covers(tile) or any(map(outward.covers, ends)))


def _waypoints(end: Tile, came_from: dict[Tile, Tile | None]) -> list[Position]:
    tiles = [end]
    while (previous := came_from[tiles[-1]]) is not None:
        tiles.append(previous)
    return [centre_of(tile) for tile in reversed(tiles)]
