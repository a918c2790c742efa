"""A plan as programs: a list of small chores, each with the game time that it takes, packed into steps."""

from collections.abc import Iterable, Iterator
from math import ceil, dist
from typing import NamedTuple

from players.engineer.layout import CAMP, Area, Layout, Piece, Tile
from players.engineer.planner import Plan
from players.engineer.recipes import REFINERY
from players.engineer.workshop import CAMP_FURNACES

LONGEST_PROGRAM = 60_000  # characters; the game refuses more than 65,536
REACH = 8  # the character's is 10, but a walk may end a little off
WALKING_SPEED = 6  # tiles a second, allowing for detours
CALL_WALL_SECONDS = 0.025  # the game runs on while a tool is called
CRAFT_SECONDS = 0.5
CRAFT_BATCH, NAP_SECONDS = 20, 10  # small, so that they fit in short steps too
ORE_SECONDS, COAL_SECONDS = 4, 26  # a burner drill's time to mine an ore, and to burn a coal
KINDLING = 25  # coal for a boiler, until its drill has power

_PLACE = """\
def place(name, direction, x, y):
    return place_entity(prototype_by_name[name], direction, Position(x=x, y=y))
"""


class Chore(NamedTuple):
    code: str
    seconds: float = 0  # of game time, apart from the call itself


def programs(plan: Plan, seconds_a_step: float, game_speed: float) -> list[str]:
    """The programs that build the factory, to be run in this order."""
    steps, seconds = [_PLACE], 0.0
    for chore in Builder().chores(plan):
        cost = chore.seconds + CALL_WALL_SECONDS * game_speed
        seconds += cost
        if seconds > seconds_a_step or len(steps[-1]) + len(chore.code) >= LONGEST_PROGRAM:
            steps.append(_PLACE)
            seconds = cost
        steps[-1] += chore.code + "\n"
    return steps


class Builder:
    """Writes the chores, and keeps track of where they leave the character."""

    def __init__(self) -> None:
        self._position = Tile(0, 0)

    def chores(self, plan: Plan) -> Iterator[Chore]:
        yield Chore(f'print("Building {len(plan.layout.pieces)} pieces, to make {plan.rate:.1f} a minute")')
        if plan.order.plates:
            yield from self._smelt(plan.order.plates)
        for item, count in plan.order.crafts:
            for batch in _portions(count, CRAFT_BATCH):
                craft = f'crafted = craft_item(prototype_by_name["{item}"], quantity={batch})'
                yield Chore(craft, batch * CRAFT_SECONDS)
        yield from self._build(plan.layout)

    def _smelt(self, plates: int) -> Iterator[Chore]:
        """Burner drills feed stone furnaces, on just enough coal for the plates."""
        each = ceil(plates / CAMP_FURNACES)
        seconds = (each + 2) * ORE_SECONDS
        coal = ceil(seconds / COAL_SECONDS)
        yield self._walk(Tile(CAMP.x + CAMP.width // 2, CAMP.y - 1))
        yield Chore("furnaces = []")
        for x in range(CAMP.x + 1, CAMP.x + 2 * CAMP_FURNACES, 2):
            yield Chore(f'drill = place("burner-mining-drill", DOWN, {x}, {CAMP.y + 1})')
            yield Chore(f'furnaces.append(place("stone-furnace", UP, {x}, {CAMP.y + 3}))')
            for burner in ("drill", "furnaces[-1]"):
                yield Chore(f"built = insert_item(Prototype.Coal, {burner}, quantity={coal})")
        for nap in _portions(seconds, NAP_SECONDS):
            yield Chore(f"sleep({nap})", nap)
        for index in range(CAMP_FURNACES):
            yield Chore(f"taken = extract_item(Prototype.IronPlate, furnaces[{index}], quantity={each})")

    def _build(self, layout: Layout) -> Iterator[Chore]:
        """Walk to the nearest piece still missing, stand where nothing will be built, and place all in reach."""
        missing = layout.pieces
        while missing:
            nearest = min(missing, key=self._distance)
            spots = [tile for tile in nearest.area.grown(4, 4).tiles() if tile in layout.vacant]
            yield self._walk(min(spots, key=lambda tile: dist(Area(*tile).centre, nearest.area.centre)))
            for piece in missing:
                if self._distance(piece) <= REACH:
                    yield from _place(piece)
            missing = [piece for piece in missing if self._distance(piece) > REACH]

    def _distance(self, piece: Piece) -> float:
        return dist(Area(*self._position).centre, piece.area.centre)

    def _walk(self, tile: Tile) -> Chore:
        seconds = 1 + dist(self._position, tile) / WALKING_SPEED
        self._position = tile
        return Chore("here = move_to(Position(x={}, y={}))".format(*Area(*tile).centre), seconds)


def _place(piece: Piece) -> Iterator[Chore]:
    x, y = piece.area.centre
    yield Chore(f'built = place("{piece.name}", {piece.direction.name}, {x}, {y})')
    if piece.recipe:
        recipe = (
            f'RecipeName("{piece.recipe}")' if piece.name == REFINERY.name else f'prototype_by_name["{piece.recipe}"]'
        )
        yield Chore(f"built = set_entity_recipe(built, {recipe})")
    if piece.name == "boiler":
        yield Chore(f"built = insert_item(Prototype.Coal, built, quantity={KINDLING})")


def _portions(total: int, most: int) -> Iterable[int]:
    return (min(most, total - done) for done in range(0, total, most))
