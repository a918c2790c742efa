"""Laws that hold for any factory, however senseless, and however it is rebuilt while it runs."""

from collections import Counter
from random import Random

import pytest

from lab.engine.geometry import stepped, turned
from lab.engine.prototypes import ENTITIES, ITEMS
from lab.engine.sim.belts.entities import Conveyor
from lab.engine.sim.entities.generators import Accumulator
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entity import Building
from lab.engine.sim.placement import can_place
from tests.engine.sim.rigs import ARROWS, Rig, items_in

SEEDS = range(30)
SIDE = 12
STOCK = "coal", "iron-ore", "iron-plate", "copper-plate", "copper-cable"
RECIPES = {
    "assembling-machine-2": ["iron-gear-wheel", "copper-cable", "electronic-circuit", "fill-water-barrel"],
    "chemical-plant": ["sulfur", "plastic-bar"],
}
BUILDINGS = {
    "transport-belt": 6,
    "express-transport-belt": 2,
    "splitter": 2,
    "wooden-chest": 5,
    "stone-furnace": 2,
    "electric-furnace": 1,
    "burner-mining-drill": 3,
    "electric-mining-drill": 1,
    "assembling-machine-2": 2,
    "chemical-plant": 1,
    "pipe": 2,
    "pipe-to-ground": 1,
    "pump": 1,
}
INSERTERS = "burner-inserter", "inserter", "fast-inserter", "long-handed-inserter", "stack-inserter"


class RandomFactory(Rig):
    """The same seed gives the same factory, and the same changes to it."""

    def __init__(self, seed):
        self.random = Random(seed)
        super().__init__(researched=seed % 2)
        self.given = Counter()  # put in from outside, less what was demolished
        self.ore("coal", range(SIDE), range(4), amount=3)
        self.ore("iron-ore", range(SIDE), range(4, SIDE))
        self._power_station()
        if seed % 3 == 0:
            self._full_loop()
        for _ in range(70):
            self.build_something()

    def change(self):
        for entity in self.random.sample([entity for entity in self.entities() if entity.position[1] > 0], 3):
            if self.random.random() < 0.5:
                self.given.subtract(items_in(entity))
                self.world.destroy(entity)
            elif entity.prototype.tile_width == entity.prototype.tile_height:
                self.world.move(entity, entity.position, turned(entity.direction, 1))
        for _ in range(6):
            self.build_something()

    def build_something(self):
        random = self.random
        x, y, arrow = random.randrange(SIDE), random.randrange(SIDE), random.choice("^>v<")
        (name,) = random.choices(list(BUILDINGS), list(BUILDINGS.values()))
        if random.random() < 0.45:
            name = random.choice(INSERTERS)
        if random.random() < 0.06:
            self._tunnel(x, y, arrow)
        for _ in range(random.randint(2, 7) if "belt" in name else 1):
            if self._fits(name, x, y, arrow):
                recipe = random.choice(RECIPES.get(name, [None]))
                self._stock(self.build(name, x, y, arrow, recipe))
            x, y = stepped((x, y), ARROWS[arrow])
            arrow = random.choice([arrow] * 8 + list(ARROWS))

    def state(self):
        def of(entity):
            lanes = [lane.contents() for lane in entity.lanes] if isinstance(entity, Conveyor) else None
            fluids = [box.contents() for box in entity.fluid_boxes] if isinstance(entity, Building) else None
            return repr(entity), entity.status, entity.energy, items_in(entity), lanes, fluids

        flows = [(dict(flow.produced), dict(flow.consumed)) for flow in (self.force.items, self.force.fluids)]
        return [of(entity) for entity in self.entities()], flows

    def _fits(self, name, x, y, arrow):
        return y > 0 and can_place(self.world, ENTITIES[name], (x + 0.25, y + 0.25), ARROWS[arrow], by_hand=False)

    def _tunnel(self, x, y, arrow):
        for is_entrance, distance in ((True, 0), (False, self.random.randint(1, 5))):
            tile = stepped((x, y), ARROWS[arrow], distance)
            if self._fits("underground-belt", *tile, arrow):
                self.underground(*tile, arrow, is_entrance)

    def _full_loop(self):
        for belt in self.belts(self.random.randrange(8), self.random.randrange(1, 9), ">>>vv<<<^^"):
            for lane in belt.lanes:
                for travelled in range(0, 256, 64):
                    item = self.random.choice(STOCK)
                    self.given[item] += lane.line.insert(item, lane.place(travelled))

    def _stock(self, entity):
        for item in self.random.sample(STOCK, 3):
            self.given[item] += entity.insert(item, self.random.choice([1, 3, 50, 800]))

    def _power_station(self):
        """Too little of each kind, and water piped along the top of the site."""
        self.build("offshore-pump", -2, -2, "<")
        for x in range(-1, SIDE):
            self.build("pipe", x, -2 if x < 2 else 0)
        self.build("pipe", 1, -1)
        self.build("pipe", 1, 0)
        boiler = self.world.create("boiler", (3.5, -2), ARROWS["^"])
        self.given["coal"] += boiler.insert("coal", self.random.randint(1, 4))
        self.build("steam-engine", 3, -6)
        self.build("accumulator", 7, -6)
        for index in range(self.random.randint(0, 2)):
            self.build("solar-panel", 10, -6 - 3 * index)
        for x, y in ((7, -3), (-3, 6), (SIDE + 3, 6)):
            self.build("substation", x, y)


def play(seed, run):
    """The states of a factory that `run` plays between changes."""
    factory, states = RandomFactory(seed), []
    for ticks in (700, 45, 900, 1, 500):
        run(factory, ticks)
        states.append(factory.state())
        factory.change()
    return states


@pytest.mark.parametrize("seed", SEEDS)
def test_time_may_pass_in_any_pieces(seed):
    cuts = Random(seed)

    def in_pieces(factory, ticks):
        while ticks:
            piece = min(ticks, cuts.choice([1, 2, 7, 60, 300]))
            factory.run(piece)
            ticks -= piece

    assert play(seed, in_pieces) == play(seed, Rig.run)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wake_up_is_missed(seed):
    def waking_everything(factory, ticks):
        buildings = [entity for entity in factory.entities() if isinstance(entity, Building)]
        for _ in range(ticks):
            factory.run(1)
            for building in buildings:
                building.wake()
            for line in dict.fromkeys(lane.line for b in buildings if isinstance(b, Conveyor) for lane in b.lanes):
                factory.world.schedule.set_by(line.timer, factory.world.tick)
            factory.world.schedule.run_until(factory.world.tick)

    assert play(seed, waking_everything) == play(seed, Rig.run)


@pytest.mark.parametrize("seed", SEEDS)
def test_items_are_conserved(seed):
    def checking(factory, ticks):
        factory.run(ticks)
        expected = Counter(factory.given)
        expected.update(factory.force.items.produced)
        expected.subtract(factory.force.items.consumed)
        assert sum(map(items_in, factory.entities()), Counter()) == expected
        assert expected.keys() <= ITEMS.keys()

    play(seed, checking)


@pytest.mark.parametrize("seed", SEEDS)
def test_fluids_are_conserved(seed):
    factory = RandomFactory(seed)
    factory.run(3000)
    boxes = [box for entity in factory.entities() if isinstance(entity, Building) for box in entity.fluid_boxes]
    for fluid in ("water", "steam"):
        in_pools = sum(system.amount for system in {box.system for box in boxes} if system.fluid == fluid)
        in_boxes = sum(box.amount + box.reserve for box in boxes if box.fluid == fluid)
        assert factory.made(fluid)() > 0
        assert in_pools + in_boxes == pytest.approx(factory.made(fluid)() - factory.used(fluid)(), abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_energy_is_conserved(seed):
    factory = RandomFactory(seed)
    for entity in factory.entities():
        if entity.prototype.type == "solar-panel":  # what the sun gave is written down nowhere
            factory.world.destroy(entity)
    factory.run(3000)
    (network,) = set(factory.world.grid.networks.values())
    for consumer in list(network.consumers):
        consumer.connect(None)  # which accounts for the work under way
    stored = sum(entity.charge for entity in factory.entities() if isinstance(entity, Accumulator))
    generated = factory.used("steam")() * 30_000
    assert 0 < generated - 1 <= factory.made("steam")() * 30_000 <= factory.used("coal")() * 4e6
    assert sum(network.consumed().values()) + stored == pytest.approx(generated, rel=1e-6)


def test_the_factories_are_busy_enough_to_prove_something():
    moved = 0
    for seed in SEEDS:
        factory = RandomFactory(seed)
        for _ in range(10):
            factory.run(100)
            moved += sum(isinstance(entity, Inserter) and entity.held_count > 0 for entity in factory.entities())
    assert moved > 10 * len(SEEDS)
