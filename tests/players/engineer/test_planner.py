"""Layouts for seeded random recipes, checked by tracing their pieces as the game would connect them."""

from collections import Counter, defaultdict
from math import dist
from random import Random

import pytest

from lab.engine.prototypes import RECIPES
from players.engineer import Infeasible, chores
from players.engineer.layout import LAKES, PATCHES, SHORE, Area, Direction, Tile
from players.engineer.planner import plan
from players.engineer.ratios import production
from players.engineer.recipes import ASSEMBLER, FLUIDS, Recipe
from players.engineer.workshop import order_for

REACH = {"inserter": 1, "long-handed-inserter": 2}
MATERIALS = ["iron-plate", "copper-plate", "coal", "stone", "iron-gear-wheel", "plastic-bar", "sulfur"]


@pytest.fixture(params=range(10))
def factory(request, cookbook, inventory):
    """A widget made from up to two invented parts and some real materials."""
    random, cookbook, known = Random(request.param), dict(cookbook), list(MATERIALS)
    for name in ("part-a", "part-b", "widget"):
        ingredients = {item: random.randint(1, 4) for item in random.sample(known, random.randint(1, 3))}
        if len(ingredients) < 3 and random.random() < 0.5:
            ingredients[random.choice(["water", "sulfuric-acid"])] = 10
        cookbook[name] = Recipe(name, ingredients, random.randint(1, 2), ASSEMBLER, random.choice([0.5, 2, 10]))
        known += [name, name]  # twice, so that parts are often used, and often shared
    plenty = inventory | {"transport-belt": 1000, "inserter": 150}
    return plan("widget", cookbook, plenty, minutes=30).layout.pieces, cookbook


def corner(piece):
    return Tile(piece.area.x, piece.area.y)


def by_tile(pieces):
    return {tile: piece for piece in pieces for tile in piece.area.tiles()}


def reachable(starts, onward):
    found, waiting = set(starts), list(starts)
    while waiting:
        fresh = set(onward(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def resource_under(piece):
    return next(name for name, patch in PATCHES.items() if set(piece.area.tiles()) <= set(patch.tiles()))


def check_ground(pieces):
    assert len(by_tile(pieces)) == sum(piece.area.width * piece.area.height for piece in pieces)
    assert not any(piece.area.overlaps(lake) for piece in pieces for lake in LAKES)


def check_power(pieces):
    poles = [corner(piece) for piece in pieces if piece.name == "medium-electric-pole"]
    assert reachable(poles[:1], lambda pole: [other for other in poles if dist(pole, other) <= 9]) == set(poles)
    unplugged = {
        "transport-belt",
        "pipe",
        "pipe-to-ground",
        "boiler",
        "offshore-pump",
        "iron-chest",
        "medium-electric-pole",
    }
    for piece in pieces:
        assert piece.name in unplugged or any(piece.area.overlaps(Area(*pole).grown(3, 3)) for pole in poles)


def check_items(pieces, cookbook):
    """Follow every item from its mine: each belt carries one kind, and each machine gets just what it needs."""
    at, onward, received = by_tile(pieces), defaultdict(list), defaultdict(set)
    for piece in pieces:
        tile, way = corner(piece), piece.direction
        if piece.name in REACH:
            onward[at[tile.step(way, -REACH[piece.name])]].append(at[tile.step(way, REACH[piece.name])])
        elif piece.name == "electric-mining-drill":
            onward[piece].append(at[Tile(tile.x + 1, tile.y - 1)])
        elif piece.name == "transport-belt" and (ahead := at.get(tile.step(way))) and ahead.name == piece.name:
            onward[piece].append(ahead)

    def send(piece, item):
        for target in onward[piece]:
            if item not in received[target]:
                received[target].add(item)
                if target.name == "transport-belt":
                    send(target, item)
                elif target.name == "electric-furnace":
                    send(target, {"iron-ore": "iron-plate", "copper-ore": "copper-plate"}[item])

    for piece in pieces:
        if piece.name == "electric-mining-drill":
            send(piece, resource_under(piece))
        elif piece.recipe:
            send(piece, piece.recipe)
    for piece in pieces:
        if piece.recipe in cookbook:
            assert received[piece] == cookbook[piece.recipe].ingredients.keys() - FLUIDS
        elif piece.name in ("boiler", "iron-chest"):
            assert received[piece] == {"coal" if piece.name == "boiler" else "widget"}
    feeders = Counter(target for piece in pieces if piece.name == "transport-belt" for target in onward[piece])
    assert all(count == 1 for target, count in feeders.items() if target.name == "transport-belt")
    assert all(len(items) == 1 for piece, items in received.items() if piece.name == "transport-belt")


def check_fluids(pieces, cookbook):
    """Follow every fluid from its sources: none meets another, and each reaches the ports that want it."""
    pipes = {corner(piece): piece for piece in pieces if piece.name in ("pipe", "pipe-to-ground")}

    def openings(tile):
        return list(Direction) if pipes[tile].name == "pipe" else [pipes[tile].direction.opposite]

    def joined(tile):
        for way in openings(tile):
            if tile.step(way) in pipes and way.opposite in openings(tile.step(way)):
                yield tile.step(way)
        if pipes[tile].name == "pipe-to-ground":
            way = pipes[tile].direction
            ends = (tile.step(way, steps) for steps in range(1, 11))
            in_line = (end for end in ends if end in pipes and openings(end) in ([way], [way.opposite]))
            yield next(in_line)

    def port_tile(piece, port):
        area = piece.area
        return Tile(area.x + port.column, area.y - 1 if port.side is Direction.UP else area.y + area.height)

    given, wanted = defaultdict(list, water=[SHORE.step(Direction.RIGHT)]), []
    products = {recipe.name: product for product, recipe in cookbook.items()}
    for piece in pieces:
        if product := "crude-oil" if piece.name == "pumpjack" else products.get(piece.recipe):
            recipe = cookbook[product]
            fluids = [item for item in recipe.ingredients if item in FLUIDS]
            wanted += [(fluid, port_tile(piece, recipe.machine.inlets[nth])) for nth, fluid in enumerate(fluids)]
            if product in FLUIDS:
                given[product].append(port_tile(piece, recipe.machine.outlets[0]))
    networks = {fluid: reachable(tiles, joined) for fluid, tiles in given.items()}
    assert all(tile in networks[fluid] for fluid, tile in wanted)
    assert sum(map(len, networks.values())) == len(set().union(*networks.values()))
    first_boiler = min(corner(piece) for piece in pieces if piece.name == "boiler")
    assert Tile(first_boiler.x - 1, first_boiler.y + 1) in networks["water"]


def test_a_factory_for_any_recipes_is_sound(factory):
    pieces, cookbook = factory
    check_ground(pieces)
    check_power(pieces)
    check_items(pieces, cookbook)
    check_fluids(pieces, cookbook)


def test_stages_share_an_ingredient_and_come_after_their_suppliers(cookbook):
    stages = production("inserter", 60, cookbook)
    made = {item: flow for stage in stages for item, flow in stage.outputs.items()}
    assert made["iron-plate"] == 60 * (1 + 2 + 1)
    assert made["copper-plate"] == 60 * 1.5
    order = list(made)
    assert all(order.index(item) < index for index, stage in enumerate(stages) for item in stage.inputs)


@pytest.mark.parametrize("product", ["production-science-pack", "military-science-pack", "processing-unit", "battery"])
def test_the_listed_crafting_times_are_the_games(product, cookbook):
    for stage in production(product, 1, cookbook):
        recipe = cookbook[next(iter(stage.outputs))]
        if recipe.ingredients:
            assert recipe.seconds == RECIPES[recipe.name].energy


def test_what_is_missing_is_crafted_after_its_ingredients(cookbook, inventory):
    order = order_for({"steam-engine": 3, "long-handed-inserter": 2, "inserter": 48}, inventory, cookbook)
    assert order.crafts == [
        ("iron-gear-wheel", 8),
        ("steam-engine", 1),
        ("iron-gear-wheel", 2),
        ("long-handed-inserter", 2),
    ]
    assert order.plates == (8 * 2 + 10) + 2 * (2 + 1)
    with pytest.raises(Infeasible, match="1 inserter short"):
        order_for({"long-handed-inserter": 2, "inserter": 49}, inventory, cookbook)


def test_a_smaller_inventory_gives_a_slower_factory(cookbook, inventory):
    full = plan("electronic-circuit", cookbook, inventory, minutes=30)
    frugal = plan("electronic-circuit", cookbook, inventory | {"inserter": 20}, minutes=30)
    assert 16 <= frugal.rate < full.rate
    assert frugal.layout.bill()["inserter"] + frugal.layout.bill()["long-handed-inserter"] <= 20


def test_a_product_that_needs_heavy_oil_is_refused(cookbook, inventory):
    with pytest.raises(Infeasible, match="no way to make heavy-oil"):
        plan("utility-science-pack", cookbook, inventory, minutes=30)


def test_shorter_steps_get_the_same_chores(cookbook, inventory):
    factory = plan("battery", cookbook, inventory, minutes=30)
    long, short = (chores.programs(factory, seconds, game_speed=10) for seconds in (427, 40))
    assert len(long) < len(short)
    assert [line for program in long for line in program.splitlines()[2:]] == [
        line for program in short for line in program.splitlines()[2:]
    ]
