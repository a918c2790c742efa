"""Steady rates, against figures worked out from the prototypes or published for Factorio 1.1."""

import pytest

from lab.engine.prototypes import TECHNOLOGIES
from lab.engine.sim.entities.nature import Ground
from lab.engine.sim.status import Status
from tests.engine.sim.rigs import MINUTE, Rig, items_in


def close_to(rate):
    return pytest.approx(rate, rel=0.02)


class Emptier:
    """Empties an inventory, and counts what it took."""

    def __init__(self, inventory):
        self.inventory, self.taken = inventory, 0

    def __call__(self):
        self.taken += sum(self.inventory.counts.values())
        self.inventory.clear()
        return self.taken


def keep_stocked(machine, *items):
    def tend():
        machine.pickup.clear()
        for item in items:
            machine.insert(item, 200)

    return tend


@pytest.mark.parametrize("researched", [False, True])
@pytest.mark.parametrize(("drill", "chest_y", "rate"), [("burner", -2, 0.25), ("electric", -2, 0.5)])
def test_drills(drill, chest_y, rate, researched):
    rig = Rig(researched)
    rig.sunshine()
    rig.ore("iron-ore", range(-2, 3), range(-2, 3))
    rig.build(f"{drill}-mining-drill", 0, 0).insert("coal", 50)
    chest = rig.build("steel-chest", -1 if drill == "burner" else 0, chest_y)
    assert rig.per_second(lambda: chest.item_count("iron-ore")) == close_to(rate * (1.4 if researched else 1))


def test_a_burner_drill_burns_150_kilowatts():
    rig = Rig()
    rig.ore("stone", range(-1, 1), range(-1, 1))
    rig.build("burner-mining-drill", 0, 0, coal=50)
    rig.build("steel-chest", -1, -2)
    assert rig.per_second(rig.used("coal"), minutes=20) == close_to(150e3 / 4e6)


@pytest.mark.parametrize(
    ("machine", "recipe", "ingredients", "product", "rate"),
    [
        ("stone-furnace", None, ["iron-ore", "coal"], "iron-plate", 1 / 3.2),
        ("stone-furnace", None, ["stone", "wood"], "stone-brick", 1 / 3.2),
        ("steel-furnace", None, ["copper-ore", "coal"], "copper-plate", 2 / 3.2),
        ("electric-furnace", None, ["iron-plate"], "steel-plate", 2 / 16),
        ("assembling-machine-1", "iron-gear-wheel", ["iron-plate"], "iron-gear-wheel", 0.5 / 0.5),
        ("assembling-machine-2", "copper-cable", ["copper-plate"], "copper-cable", 2 * 0.75 / 0.5),
        ("assembling-machine-3", "iron-stick", ["iron-plate"], "iron-stick", 2 * 1.25 / 0.5),
        ("centrifuge", "uranium-processing", ["uranium-ore"], "uranium-238", 0.993 / 12),
    ],
)
def test_crafting_machines(machine, recipe, ingredients, product, rate):
    rig = Rig()
    rig.sunshine()
    tend = keep_stocked(rig.build(machine, 0, 0, recipe=recipe), *ingredients)
    assert rig.per_second(rig.made(product), minutes=16, tend=tend) == close_to(rate)


@pytest.mark.parametrize(
    ("name", "plain", "researched"),
    [
        ("burner-inserter", 0.6, 1.8),
        ("inserter", 0.83, 2.5),
        ("long-handed-inserter", 1.2, 3.6),
        ("fast-inserter", 2.31, 6.92),
        ("filter-inserter", 2.31, 6.92),
        ("stack-inserter", 2.31, 27.69),
    ],
)
def test_inserters_from_chest_to_chest(name, plain, researched):
    for rate in (plain, researched):
        rig = Rig(researched=rate == researched)
        rig.sunshine()
        reach = 2 if "long" in name else 1
        source, target = rig.build("steel-chest", -reach, 0), Emptier(rig.build("steel-chest", reach, 0).pickup)
        inserter = rig.inserter(0, 0, ">", name)
        inserter.insert("coal", 50)
        if inserter.filters:
            inserter.set_filter(0, "iron-plate")
        assert rig.per_second(target, tend=lambda: (source.insert("iron-plate", 99), target())) == close_to(rate)  # noqa: B023


@pytest.mark.parametrize("route", [">>>>>>", ">>vv<<v>"])
@pytest.mark.parametrize(("tier", "rate"), [("", 15), ("fast-", 30), ("express-", 45)])
def test_belts(tier, rate, route):
    rig = Rig()
    first, *_, last = rig.belts(0, 0, route, f"{tier}transport-belt")
    carried, anything = 0, Ground(rig.world, (0, 0))
    for tick in range(2 * MINUTE):
        for head, tail in zip(first.lanes, last.lanes, strict=True):
            head.line.insert("coal", head.place(0), slack=head.speed)
            taken = tail.line.take(tail.near, tail.far, anything, 4)
            carried += taken[1] if taken and tick >= MINUTE else 0
        rig.run(1)
    assert carried / 60 == close_to(rate)


@pytest.mark.parametrize("panels", [1, 2, 4])
def test_a_shortage_slows_all_machines_alike(panels):
    rig = Rig()
    rig.sunshine(panels)
    gears = keep_stocked(rig.build("assembling-machine-2", 0, 0, recipe="iron-gear-wheel"), "iron-plate")
    furnace = rig.build("electric-furnace", 4, 0)
    plates = keep_stocked(furnace, "copper-ore")
    satisfaction = 60 * panels / (150 + 5 + 180 + 6)
    for product, full_rate in (("iron-gear-wheel", 1.5), ("copper-plate", 0.625)):
        rate = rig.per_second(rig.made(product), minutes=10, tend=lambda: (gears(), plates()))
        assert rate == close_to(full_rate * satisfaction)
    assert furnace.status == Status.LOW_POWER


@pytest.mark.parametrize(("engines", "radars", "watts"), [(1, 1, 300e3), (1, 5, 900e3), (2, 5, 1.5e6), (3, 8, 1.8e6)])
def test_steam_power_follows_the_load_up_to_its_limit(engines, radars, watts):
    rig = Rig()
    rig.build("offshore-pump", -2, 0, "<")
    boiler = rig.world.create("boiler", (0.5, 0), 0)
    for index in range(engines):
        rig.build("steam-engine", 0, -4 - 5 * index)
    for index in range(radars):
        rig.build("radar", 6 + 3 * (index % 2), -12 + 3 * (index // 2))
    rig.build("substation", 3, -7)
    for name, joules in (("steam", 30e3), ("water", 30e3), ("coal", 4e6)):
        rate = rig.per_second(rig.used(name), minutes=15, tend=lambda: boiler.insert("coal", 5))
        assert rate == close_to(watts / joules)


def test_an_accumulator_charges_and_discharges_at_300_kilowatts():
    rig = Rig()
    rig.sunshine(10)
    accumulator = rig.build("accumulator", 0, 0)
    rig.run(600)
    assert (accumulator.energy, accumulator.status) == (close_to(3e6), Status.CHARGING)
    rig.run(600)
    assert (accumulator.energy, accumulator.status) == (close_to(5e6), Status.FULLY_CHARGED)
    for entity in rig.entities():
        if entity.prototype.name == "solar-panel":
            rig.world.destroy(entity)
    radars = [rig.build("radar", 4, 3 * index) for index in range(2)]
    rig.run(600)
    assert (accumulator.energy, accumulator.status) == (close_to(2e6), Status.DISCHARGING)
    rig.run(MINUTE)
    assert {radar.status for radar in radars} == {Status.NO_POWER}


def test_an_offshore_pump_gives_1200_a_second():
    rig = Rig()
    rig.build("offshore-pump", 1, 2, "v")
    tank = rig.build("storage-tank", 0, 0)
    rig.run(600)
    assert tank.fluid_boxes[0].contents() == ("water", close_to(12_000))


def test_a_pump_moves_12000_a_second_one_way():
    rig = Rig()
    rig.sunshine()
    source, target = rig.build("storage-tank", 0, 0), rig.build("storage-tank", 2, 5)
    rig.world.create("pump", (1.5, 3), 4)
    (box,) = source.fluid_boxes
    box.system.refill(box, "lubricant", 25_000)
    rig.run(100)
    assert target.fluid_boxes[0].contents() == ("lubricant", close_to(20_000))


def test_oil_from_the_well_to_plastic():
    rig = Rig()
    rig.sunshine()
    (well,) = rig.ore("crude-oil", [0], [6], amount=900_000)
    rig.build("pumpjack", 0, 6)
    rig.build("pipe", 1, 4)
    rig.build("pipe", 1, 3)
    rig.build("oil-refinery", 0, 0, recipe="basic-oil-processing")
    rig.build("pipe", 2, -3)
    plant = rig.build("chemical-plant", 3, -5, "v", recipe="plastic-bar")
    assert rig.per_second(rig.made("plastic-bar"), tend=keep_stocked(plant, "coal")) == close_to(45 / 5 / 10)
    assert well.amount == pytest.approx(900_000 - 10 * rig.made("crude-oil")() / 30, rel=1e-4)


def test_a_lab_researches_a_unit_in_its_time():
    rig = Rig()
    rig.sunshine()
    lab = rig.build("lab", 0, 0, automation_science_pack=12)
    assert lab.status in (Status.NO_POWER, Status.NO_RESEARCH_IN_PROGRESS)
    rig.force.start_research(TECHNOLOGIES["automation"])  # ten units of ten seconds
    rig.run(5999)
    assert (lab.status, rig.force.researched) == (Status.WORKING, set())
    rig.run(2)
    assert rig.force.researched == {"automation"}
    assert "assembling-machine-1" in rig.force.recipes
    assert items_in(lab) == {"automation-science-pack": 2}


def test_modules_speed_a_drill_and_add_to_its_yield():
    rig = Rig()
    rig.sunshine()
    rig.ore("coal", [0], [0])
    rig.build("electric-mining-drill", 0, 0, speed_module_3=1, productivity_module_3=2)
    rig.build("steel-chest", 0, -2)
    assert rig.per_second(rig.made("coal")) == close_to(0.5 * (1 + 0.5 - 0.3) * 1.2)


def test_a_silo_builds_a_rocket_and_brings_back_science():
    rig = Rig()
    rig.sunshine(70)
    silo = rig.build("rocket-silo", 0, 0)
    parts = keep_stocked(silo, "rocket-fuel", "rocket-control-unit", "low-density-structure")
    assert rig.per_second(rig.made("rocket-part"), minutes=3, tend=parts) == close_to(1 / 3)
    assert silo.usage * 60 == pytest.approx(250_000)  # the other 3,990 kW are for raising and launching
    assert not silo.launch()
    rig.per_second(rig.made("rocket-part"), minutes=1, tend=parts)
    assert silo.status == Status.WAITING_TO_LAUNCH_ROCKET
    assert silo.insert("satellite", 1) == 1
    assert silo.launch()
    rig.run(MINUTE)
    assert silo.item_count("space-science-pack") == 1000
