"""Belts and pipes from row to row, found by one search that either walks a tile or jumps what is in the way.

A pipe jumps through a tunnel. `place_entity` cannot make the exit of an underground belt, so a belt jumps by
a long-handed inserter:  > . i | >  (the belt ends, a gap, the inserter, the obstacle, the belt goes on).
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from players.engineer import Infeasible
from players.engineer.layout import DIRECTIONS, Direction, Layout, Tile
from players.engineer.rows import Line

THROW, THROW_RATE = 4, 130  # how far a long-handed inserter moves items, and how many a minute
TUNNEL_JUMPS = range(4, 10)  # from the pipe before a tunnel to the pipe after it

# Costs, in tiles of belt. An inserter is scarcer than a belt, and two belts side by side cannot be jumped.
TURN_COST, JUMP_COST, HUGGING_COST = 0.1, 10, 1.0


class Move(NamedTuple):
    start: Tile
    direction: Direction
    length: int = 1


Path = tuple[Move, ...]
Moves = Callable[[Tile, Path], Iterator[tuple[Move, float]]]  # the ways on from the end of a path, with extra costs


def lay_belts(layout: Layout, source: Line, takers: list[Line]) -> None:
    """One belt from the row that makes an item past every row that takes it, nearest first."""
    nearest = min(takers, key=lambda taker: min(taker.distance(source.left), taker.distance(source.right)))
    line, heading, flow = source, source.side_facing(nearest.left), source.flow
    waiting = list(takers)
    while True:
        for tile in line.tiles():
            layout.add_belt(tile, heading)
        if not waiting:
            return
        end = line.end(heading)
        taker = min(waiting, key=lambda taker: taker.distance(end))
        waiting.remove(taker)
        entrance = taker.side_facing(end)
        _link_belts(layout, line.run_up(heading), taker.run_up(entrance), entrance.opposite, flow <= THROW_RATE)
        line, heading, flow = taker, entrance.opposite, flow + taker.flow


def lay_pipes(layout: Layout, source: Line, takers: list[Line]) -> None:
    """A tree of pipes from the row that gives a fluid to every row that takes it."""
    joined = source.tiles()
    for taker in sorted(takers, key=lambda taker: taker.distance(source.left)):
        start = min(joined, key=taker.distance)
        goal = taker.end(taker.side_facing(start))
        for move in _search(start, goal, _pipe_moves(layout, source.item)):
            layout.add_pipe(move.start, source.item)
            joined.append(move.start)
            if move.length > 1:
                layout.add_tunnel(move.start.step(move.direction), move.direction, move.length - 2)
        joined += taker.tiles()


def _link_belts(layout: Layout, way_out: list[Tile], way_in: list[Tile], heading: Direction, may_jump: bool) -> None:
    layout.reserved.difference_update(way_out, way_in)
    for move in _search(way_out[0], way_in[0], _belt_moves(layout, may_jump)):
        layout.add_belt(move.start, move.direction)
        if move.length == THROW:
            layout.reserved.add(move.start.step(move.direction))  # or the belt would spill onto what is laid there
            layout.add_inserter(move.start.step(move.direction, 2), move.direction, reach=2)
    layout.add_belt(way_in[0], heading)


def _belt_moves(layout: Layout, may_jump: bool) -> Moves:
    def moves(tile: Tile, path: Path) -> Iterator[tuple[Move, float]]:
        ahead = [direction for direction in DIRECTIONS if layout.is_open(tile.step(direction))]
        hugging = HUGGING_COST if len(ahead) < len(DIRECTIONS) else 0
        for direction in ahead:
            yield Move(tile, direction), hugging
            if may_jump and not layout.is_open(tile.step(direction, THROW - 1)):
                needed = {tile.step(direction, steps) for steps in (1, 2, THROW)}
                if all(map(layout.is_open, needed)) and _is_clear_of(path, needed):
                    yield Move(tile, direction, THROW), JUMP_COST

    return moves


def _pipe_moves(layout: Layout, fluid: str) -> Moves:
    near_others = {near for tile, held in layout.pipes.items() if held != fluid for near in tile.neighbours()}

    def takes_pipe(tile: Tile) -> bool:
        return layout.pipes.get(tile) == fluid or (layout.is_open(tile) and tile not in near_others)

    def moves(tile: Tile, path: Path) -> Iterator[tuple[Move, float]]:
        for direction in DIRECTIONS:
            if takes_pipe(tile.step(direction)):
                yield Move(tile, direction), 0
            if takes_pipe(tile.step(direction, 2)) or not layout.is_open(tile.step(direction)):
                continue
            for length in TUNNEL_JUMPS:
                below = [tile.step(direction, steps) for steps in range(1, length)]
                if any((each, direction) in layout.tunnels for each in below):
                    break
                lands = layout.is_open(below[-1]) and takes_pipe(tile.step(direction, length))
                if lands and _is_clear_of(path, {below[0], below[-1]}):
                    yield Move(tile, direction, length), JUMP_COST

    return moves


def _is_clear_of(path: Path, tiles: set[Tile]) -> bool:
    return tiles.isdisjoint(move.start for move in path)


def _search(start: Tile, goal: Tile, moves: Moves) -> Path:
    """A*. Of equally good paths the newest is tried first, which crosses open ground without fanning out."""
    order = count(step=-1)
    frontier: list[tuple[float, int, float, Tile, Path]] = [(0, next(order), 0, start, ())]
    visited = set()
    while frontier:
        _, _, cost, tile, path = heappop(frontier)
        if tile == goal:
            return path
        if tile in visited:
            continue
        visited.add(tile)
        for move, extra in moves(tile, path):
            there = tile.step(move.direction, move.length)
            heading = path[-1].direction if path else move.direction
            if there not in visited and move.direction is not heading.opposite:
                spent = cost + move.length + extra + TURN_COST * (move.direction is not heading)
                heappush(frontier, (spent + there.distance(goal), next(order), spent, there, (*path, move)))
    raise Infeasible(f"no route from {start} to {goal}")
