"""Burner rigs against factory-sim, which is exact to the tick for Factorio 2.0.

Its burner inserter swings in 38 ticks and ours, of 1.1, in 50, so no rig here is limited by one.
"""

from collections import Counter

import pytest

from tests.engine.sim.rigs import MINUTE, Rig, items_in

fsim = pytest.importorskip("fsim", reason="factory-sim is installed only on x86-64 Linux, up to Python 3.13")


def drill_into_furnace(rig):
    rig.build("burner-mining-drill", 1, 2, coal=50)
    rig.build("stone-furnace", 1, 0, coal=50)


def drill_that_runs_out_of_fuel(rig):
    rig.build("burner-mining-drill", 1, 2, coal=2)
    rig.build("wooden-chest", 0, 0)


def drill_with_nowhere_to_drop(rig):
    rig.build("burner-mining-drill", 1, 2, coal=5)


def furnace_that_runs_out_of_fuel(rig):
    rig.build("stone-furnace", 5, 5, coal=1, iron_ore=40)


def belt_that_backs_up_round_two_turns(rig):
    rig.build("burner-mining-drill", 1, 2, coal=50)
    rig.belts(0, 0, ">>>^^<<")


def belt_into_the_side_of_another(rig):
    rig.build("burner-mining-drill", 1, 2, coal=50)
    rig.belts(0, 0, ">>>")
    rig.belts(3, 1, "^^^^")


def smelting_line(rig):
    rig.build("burner-mining-drill", 1, 2, coal=50)
    rig.belts(0, 0, ">>>>>>")
    rig.inserter(6, 0, ">", "burner-inserter", coal=5)
    rig.build("stone-furnace", 8, 1, coal=20)
    rig.inserter(9, 0, ">", "burner-inserter", coal=5)
    rig.build("wooden-chest", 10, 0)


def blueprint_of(rig, ore):
    return {
        "resources": [{"name": "iron-ore", "position": tile.position, "amount": tile.amount} for tile in ore],
        "entities": [
            {
                "name": entity.prototype.name,
                "position": entity.position,
                "direction": ["north", "east", "south", "west"][entity.direction // 2],
                "contents": dict(items_in(entity)),
            }
            for entity in rig.entities()
        ],
        "character": {"position": [-8, -8]},
    }


@pytest.mark.parametrize(
    ("build", "spare_items"),
    [
        (drill_into_furnace, 0),
        (drill_that_runs_out_of_fuel, 0),
        (drill_with_nowhere_to_drop, 0),
        (furnace_that_runs_out_of_fuel, 0),
        (smelting_line, 0),
        (belt_that_backs_up_round_two_turns, 1),  # a full belt may hold one more or less
        (belt_into_the_side_of_another, 1),
    ],
)
def test_each_item_is_made_within_six_ticks_of_the_oracle_s(build, spare_items):
    rig, oracle = Rig(), fsim.Sim(water=[])
    ore = rig.ore("iron-ore", range(2), range(1, 3))
    build(rig)
    oracle.reset(blueprint_of(rig, ore))
    made = []  # by the end of each tick
    for _ in range(5 * MINUTE + 7):
        made.append(Counter(rig.force.items.produced))
        rig.run(1)
    for tick in range(10, 5 * MINUTE, 10):
        oracle.step("wait", ticks=10)
        expected = oracle.truth()["produced"] or {}
        for item in ("iron-ore", "iron-plate"):
            least, most = made[tick - 6][item] - spare_items, made[tick + 6][item] + spare_items
            assert least <= expected.get(item, 0) <= most, f"{item} at tick {tick}"
    assert expected
