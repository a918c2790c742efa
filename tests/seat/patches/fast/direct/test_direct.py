"""On random factories, the direct descriptions and actions give the same bytes as FLE's own."""

import json
import os
from random import Random

import pytest
from fle.env.game_types import prototype_by_name

from lab.engine.geometry import Box
from lab.engine.prototypes import RECIPES
from lab.engine.sim.entity import Building
from lab.engine.sim.surface import kinds_where
from lab.seat.patches.fast.decoder import decode
from lab.seat.patches.fast.direct.commands import END, ENTITIES, SUCCESS
from lab.seat.patches.fast.direct.values import fields_of, from_line
from lab.seat.patches.required.splitters import stock_clean_response
from tests.seat.patches.random_site import KINDS, LEFT, SIDE, STOCK, TOP, RandomSite
from tests.seat.patches.routes import Route

SEEDS = range(int(os.environ.get("LAB_TEST_SEEDS", 3)))  # Try a hundred after a change to `direct`.

# Shows all of a model, since reprs leave fields out.
HELPERS = """
def show(value):
    if isinstance(value, list):
        return [show(each) for each in value]
    if not hasattr(value, "model_dump"):
        return value
    fields = value.model_dump(warnings=False, exclude={"game"})
    return type(value).__name__, fields, sorted(value.model_fields_set), value.__pydantic_private__

def attempt(tool, *arguments):
    try:
        return show(tool(*arguments))
    except Exception as error:
        return re.sub("0x[0-9a-f]+", "", str(error))

import re
P = prototype_by_name
"""
GIVEN = "coal", "iron-ore", "iron-plate", "copper-cable", "iron-gear-wheel"
ONE_OF_EACH_TYPE = [
    *("stone-furnace", "electric-furnace", "assembling-machine-2", "chemical-plant", "wooden-chest", "boiler"),
    *("burner-mining-drill", "burner-inserter", "inserter", "lab", "gun-turret", "rocket-silo", "transport-belt"),
]
FILTERS = "Prototype.BeltGroup", "Prototype.PipeGroup", "Prototype.ElectricityGroup", "Prototype.TransportBelt"


@pytest.fixture(scope="module")
def routes():
    both = Route(quick=True), Route(quick=False)
    for route in both:
        route.run(HELPERS)
    return both


def random_calls(luck, site):
    known = [entity for entity in site.buildings() if entity.prototype.name in prototype_by_name]
    plain = [entity for entity in known if entity.prototype.type != "splitter"]

    def somewhere():
        return f"Position({LEFT + luck.randrange(2 * SIDE) / 2}, {TOP + luck.randrange(2 * SIDE) / 2})"

    calls = [f"move_to, {somewhere()}", f"place_entity, P['inserter'], Direction.LEFT, {somewhere()}"]
    for entity in luck.sample(plain, 8):
        at = f"Position{entity.position}"
        target = f"Entity.model_construct(name='{entity.prototype.name}', position={at})"
        model = f"get_entity(P['{entity.prototype.name}'], {at})"
        held = [item for inventory in entity.inventories.values() for item in inventory.counts]
        item = luck.choice([each for each in held or STOCK if each in prototype_by_name] or ["coal"])
        calls += [
            f"get_entity, P['{entity.prototype.name}'], {at}",
            f"inspect_inventory, {target}",
            f"extract_item, P['{item}'], {luck.choice([target, at])}, {luck.choice([1, 3, 60, 0, 1.5])}",
            f"lambda: insert_item(P['{luck.choice([item, *GIVEN])}'], {model}, {luck.choice([1, 7, 300])})",
        ]
    for name in luck.sample(ONE_OF_EACH_TYPE, 3):  # The character stands in the way, beside it, or far off.
        beside = f"player_location.right({luck.randrange(12) / 2})"
        calls += [f"move_to, {somewhere()}", f"can_place_entity, P['{name}'], Direction.LEFT, {beside}"]
    for entity in luck.sample(plain, 2):
        wanted = f"{{{luck.choice(FILTERS)}, P['{entity.prototype.name}']}}"
        calls += [f"get_entities, {wanted}, {luck.choice(['None', somewhere()])}, {luck.choice([6, 1000])}"]
    ore = f"Resource.{luck.choice(['Coal', 'IronOre', 'CrudeOil', 'Water'])}"
    survey = f"get_resource_patch, {ore}, {somewhere()}, {luck.choice([0, 0.5, 3, 10])}"
    return [*calls, survey, f"nearest, {ore}", "inspect_inventory"]


@pytest.mark.parametrize("seed", SEEDS)
def test_both_routes_show_the_same(routes, seed):
    sites = [RandomSite(route.engine.world, seed) for route in routes]
    luck, listed = Random(seed), []
    for ticks in (400, 2500):
        for route in routes:
            route.engine.advance(ticks)
            for item in GIVEN:
                route.engine.command(f"/sc global.agent_characters[1].insert{{name = '{item}', count = 20}}")
        for call in random_calls(luck, sites[0]):
            quick, plain = (route.run(f"print(attempt({call}))") for route in routes)
            assert quick == plain, call
        for site in sites:
            site.empty_splitters()
        quick, plain = (route.observe() for route in routes)
        assert json.loads(quick.splitlines()[0]) == json.loads(plain.splitlines()[0])
        assert quick == plain
        listed.append(len(json.loads(quick.splitlines()[0])["entities"]))
        for site in sites:
            site.change()
    assert max(listed) > 20  # Not each time: FLE fails on some arrangements of underground belts.
    assert routes[0].engine.take_faults() == routes[1].engine.take_faults()


@pytest.mark.parametrize("seed", SEEDS)
def test_both_routes_observe_the_same_while_only_states_change(routes, seed):
    sites = [RandomSite(route.engine.world, seed) for route in routes]
    for ticks in (1, 30, 45, 200, 17, 61):
        for route, site in zip(routes, sites, strict=True):
            route.engine.advance(ticks)
            site.empty_splitters()
        quick, plain = (route.observe() for route in routes)
        assert quick == plain


def test_every_kind_takes_and_gives_as_many_items_by_both_routes(routes):
    items = [item for item in (*GIVEN, "speed-module", "logistic-science-pack") if item in prototype_by_name]
    stock = " ".join(f"held.insert{{name = '{item}', count = 250}}" for item in items)
    program = f"""
machine = get_entity(P[name], at)
for item in {items}:
    for count in (70, 300):
        print(attempt(insert_item, P[item], machine, count), attempt(inspect_inventory, machine))
    print(attempt(extract_item, P[item], machine, 60), attempt(inspect_inventory))
"""
    for name in ONE_OF_EACH_TYPE:
        outputs = []
        for route in routes:
            route.engine.command(
                f"/sc local held = global.agent_characters[1].get_main_inventory() held.clear() {stock}"
            )
            entity = route.engine.world.create(name, (30, 85))  # on iron ore
            if name.startswith("assembling"):
                entity.set_recipe(RECIPES["iron-gear-wheel"])
            outputs.append(route.run(f"name = '{name}'\nat = Position{entity.position}{program}"))
            route.engine.world.destroy(entity)
        assert outputs[0] == outputs[1], name
        assert "Error occurred" not in outputs[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_placing_is_the_same_by_both_routes(routes, seed):
    names = [name for name in KINDS if name in prototype_by_name and name not in ("pump", "splitter")]
    luck, outputs = Random(seed), []
    stock = " ".join(f"held.insert{{name = '{name}', count = {luck.choice([1, 4])}}}" for name in names)
    x, y = luck.choice([(LEFT + 12, TOP + 12), (-6, 3)])  # among other buildings, or by the lake
    for route in routes:
        world = route.engine.world
        for entity in world.surface.touching(Box.around((x, y), 12)):
            if isinstance(entity, Building):  # left by earlier seeds, which share this world
                world.destroy(entity)
        RandomSite(world, seed)
        route.engine.command(f"/sc local held = global.agent_characters[1].get_main_inventory() held.clear() {stock}")
        route.engine.command(f"/sc global.agent_characters[1].teleport({{{x}, {y}}})")
    for _ in range(60):
        at = [centre + luck.choice([luck.randint(-16, 16) / 2, luck.uniform(-9, 9)]) for centre in (x, y)]
        call = f"P['{luck.choice(names)}'], Direction({luck.randrange(0, 8, 2)}), Position{tuple(at)}"
        quick, plain = (route.run(f"print(attempt(place_entity, {call}))") for route in routes)
        assert quick == plain, call
        outputs.append(quick)
    assert 2 < sum("Could not place" in output for output in outputs) < 58
    quick, plain = (route.run("print(inspect_inventory())") + route.observe() for route in routes)
    assert quick == plain


@pytest.mark.parametrize("seed", SEEDS)
def test_both_routes_find_the_same_building_sites(routes, seed):
    luck, outputs = Random(seed), []
    for route in routes:
        RandomSite(route.engine.world, seed)
    oil = routes[0].engine.world.surface.all(kinds_where(lambda prototype, _: prototype.name == "crude-oil"))[0]
    for name in ["stone-furnace", "electric-mining-drill", "burner-mining-drill", "pumpjack"] * 4:
        x, y = luck.choice([(LEFT + 12, TOP + 12), (-12, 3), (17, 72), oil.position])
        at = [centre + luck.choice([luck.randint(-16, 16) / 2, luck.uniform(-9, 9), -1.001]) for centre in (x, y)]
        width, height = (luck.choice([1, 2, 3, 3, 5, 8, 0]) for _ in range(2))
        call = f"P['{name}'], BuildingBox(width={width}, height={height}), Position{tuple(at)}"
        quick, plain = (route.run(f"print(attempt(nearest_buildable, {call}))") for route in routes)
        assert quick == plain, call
        outputs.append(quick)
    assert 0 < sum("No viable place" in output for output in outputs) < 14


@pytest.mark.parametrize("seed", SEEDS)
def test_belts_are_connected_alike_by_both_routes(routes, seed):
    luck = Random(seed)
    for route in routes:
        RandomSite(route.engine.world, seed)
        stock = "held.clear() held.insert{name = 'transport-belt', count = 60}"
        route.engine.command(f"/sc local held = global.agent_characters[1].get_main_inventory() {stock}")
    ends = [f"Position({LEFT + luck.randrange(12) + 0.5}, {TOP - 2 - luck.randrange(6) + 0.5})" for _ in range(4)]
    outputs = []
    for _ in range(7):  # Among so few ends, some are joined already and some belts are turned.
        call = f"print(attempt(connect_entities, {', '.join(luck.sample(ends, 2))}, Prototype.TransportBelt))"
        quick, plain = (route.run(call) for route in routes)
        assert quick == plain, call
        outputs.append(quick)
    assert any("BeltGroup" in output for output in outputs)


def test_descriptions_of_every_kind_decode_to_what_fles_do():
    engine, described = Route(quick=True).engine, set()
    in_lua = "/sc rcon.print(global.actions.get_entities(1, 1000, '[]'))"
    as_sent = '/silent-command a, b = pcall(global.actions.get_entities, 1,1000,"[]"); rcon.print(dump({a=a, b=b}))'
    for seed in SEEDS:
        site = RandomSite(engine.world, seed)
        for ticks in (0, 1, 90, 400, 37, 2500, 5):
            engine.advance(ticks)
            direct = engine.command(as_sent).removeprefix(SUCCESS).removesuffix(END)
            assert direct.startswith(ENTITIES)
            by_fle = [stock_clean_response(None, each) for each in decode(engine.command(in_lua)).values()]
            for ours, theirs in zip(direct.removeprefix(ENTITIES).splitlines(), by_fle, strict=True):
                assert fields_of(*from_line(ours)) == theirs
                assert json.dumps(fields_of(*from_line(ours))) == json.dumps(theirs)  # in order, and 1 is not 1.0
                described.add(theirs["name"])
            site.change()
            x, y = site.luck.choice(site.buildings()).position
            engine.command(f"/sc global.agent_characters[1].teleport({{{x + 0.9}, {y}}})")
    assert described == set(KINDS) - {"pump"}


def test_a_pump_fails_both_routes_alike(routes):
    for route in routes:
        RandomSite(route.engine.world, 0).build("pump")
    quick, plain = (route.run("print(attempt(get_entities, Prototype.WoodenChest))") for route in routes)
    assert quick == plain
    assert "Could not get entities" in quick


def test_a_program_may_change_what_it_gets(routes):
    for route in routes:
        RandomSite(route.engine.world, 1)
    spoil = "for each in get_entities(Prototype.WoodenChest):\n  each.position.x = each.inventory['coal'] = -77\n"
    for route in routes:
        assert "-77" not in route.run(spoil + "print(get_entities(Prototype.WoodenChest))")


@pytest.mark.parametrize("direct", [True, False], ids=["embedded", "as on a server"])
def test_a_splitter_with_items_is_listed_with_a_warning(direct):
    route = Route(quick=True)
    if not direct:
        route.engine.answer_directly = route.engine.describe_entities = lambda *_: None
    splitter = route.engine.world.create("splitter", (3, 3.5))
    for _ in range(40):
        splitter.insert("coal", 1)
        route.engine.advance(10)
    assert "inventory=[Inventory(coal=2), Inventory(coal=2)]" in route.observe()
    assert route.observe().endswith("Do without splitters.")
