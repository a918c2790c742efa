"""Paths over tile centres, in eight directions, by A*."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from math import dist

from lab.engine.errors import Unsimulated
from lab.engine.geometry import Box, Position, Tile, centre_of, tile_at
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import Force
from lab.engine.sim.surface import Surface

# Whole numbers, so that equal costs are equal and ties break the same way everywhere.
_STRAIGHT, _DIAGONAL = 100, 141
_MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)]
_LONGEST_SEARCH = 200_000  # tiles
_PATIENCE = 200  # tiles searched before we ask whether the goal is walled in


@dataclass(frozen=True)
class PathRequest:
    start: Position
    goal: Position
    box: Box  # of the walker
    layers: frozenset[str]
    radius: float
    ignored: Entity | None = None
    passes_through: Force | None = None


def find_path(surface: Surface, request: PathRequest) -> list[Position] | None:
    """One waypoint a tile, from the start's own. None if the goal cannot be reached."""
    is_free = _free_tiles(surface, request)
    start, goal = tile_at(request.start), tile_at(request.goal)
    round_the_goal = _flood(goal, is_free)
    walled_in = request.radius < 1  # else a tile outside the goal's walls may be near enough
    came_from: dict[Tile, Tile | None] = {start: None}
    costs = {start: 0}
    frontier = [(0, 0, start)]
    searched = 0
    while frontier:
        _, behind, tile = heappop(frontier)
        if -behind > costs[tile]:
            continue
        if tile == goal or dist(centre_of(tile), request.goal) <= request.radius:
            return _waypoints(tile, came_from)
        searched += 1
        if searched > _LONGEST_SEARCH:
            raise Unsimulated(f"a path that takes a search of over {_LONGEST_SEARCH} tiles")
        if walled_in and searched > _PATIENCE:
            flooded = next(round_the_goal, None)
            if flooded is None:
                return None
            walled_in = flooded not in costs
        for neighbour, step in _neighbours(tile, is_free):
            cost = step - behind
            if cost < costs.get(neighbour, cost + 1):
                costs[neighbour], came_from[neighbour] = cost, tile
                across, along = sorted((abs(goal[0] - neighbour[0]), abs(goal[1] - neighbour[1])))
                # Among equals the one furthest along goes first, which walks open ground in two straight legs.
                heappush(
                    frontier, (cost + _DIAGONAL * across + _STRAIGHT * (along - across), -cost, neighbour)
                )
    return None


def _free_tiles(surface: Surface, request: PathRequest) -> Callable[[Tile], bool]:
    @cache
    def is_free(tile: Tile) -> bool:
        box = request.box.placed(centre_of(tile))
        return not surface.touches_water(box) and all(
            entity is request.ignored or entity.force is request.passes_through
            for entity in surface.colliding(box, request.layers)
        )

    return is_free


def _neighbours(tile: Tile, is_free: Callable[[Tile], bool]) -> Iterator[tuple[Tile, int]]:
    x, y = tile
    for dx, dy in _MOVES:
        if is_free((x + dx, y + dy)):
            if not (dx and dy):
                yield (x + dx, y + dy), _STRAIGHT
            elif is_free((x + dx, y)) and is_free((x, y + dy)):
                yield (x + dx, y + dy), _DIAGONAL


def _flood(origin: Tile, is_free: Callable[[Tile], bool]) -> Iterator[Tile]:
    seen, queue = {origin}, deque([origin] if is_free(origin) else [])
    while queue:
        yield (tile := queue.popleft())
        for neighbour, _ in _neighbours(tile, is_free):
            if neighbour not in seen:
                seen.add(neighbour)
                queue.append(neighbour)


def _waypoints(end: Tile, came_from: dict[Tile, Tile | None]) -> list[Position]:
    tiles = [end]
    while (previous := came_from[tiles[-1]]) is not None:
        tiles.append(previous)
    return [centre_of(tile) for tile in reversed(tiles)]
