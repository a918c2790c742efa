"""Traces in factories that are built on the engine directly, and read as a seat's host reads them."""

from random import Random

import msgspec
import pytest

from lab.engine.prototypes import ENTITIES
from lab.engine.sim.entities.nature import Resource
from lab.engine.sim.surface import ANY_KIND
from lab.replay.analysis import SeatHistory
from lab.replay.analysis.words import machine_facts
from lab.replay.scene import Scene, SceneMachine, decode_scene
from lab.replay.stalls import stalls
from lab.seat.host.embedded_machines import EmbeddedMachines
from scripts.benchmarks.factory import factory

SECONDS = 90


def analysed(world):
    """The second of two steps, when the belts have filled. No machine is described by FLE, so all are added."""
    machines, scenes = EmbeddedMachines(world), []
    for _ in range(2):
        world.advance(60 * SECONDS)
        scenes.append(decode_scene(msgspec.json.encode({"details": {"seconds": SECONDS, **machines.read(set())}})))
    return SeatHistory(scenes.__getitem__).analyse(1), scenes[1]


def named(world, name):
    return [each for each in dict.fromkeys(world.buildings.values()) if each.prototype.name == name]


def exhaust_the_ore(world):
    for each in world.surface.all(ANY_KIND):
        if isinstance(each, Resource) and each.prototype.name == "iron-ore":
            each.amount = 2


def take_the_boilers_coal(world):
    for chest in named(world, "steel-chest")[:2]:
        chest.remove_item("coal", 2400)


def remove(name):
    return lambda world: [world.destroy(each) for each in named(world, name)]


@pytest.mark.parametrize(
    ("damage", "cause", "ending"),
    [
        (lambda world: None, "machines", "; the 5 iron-plate furnaces are always busy."),
        (
            exhaust_the_ore,
            "ore",
            "furnaces wait for iron-ore all the time; 6 iron-ore drills have no ore all the time.",
        ),
        (take_the_boilers_coal, "fuel", "have no power all the time; 2 boilers have no fuel all the time."),
        (remove("offshore-pump"), "transport", "2 boilers wait for water all the time; no pipe brings it."),
        (lambda world: world.destroy(world.buildings[24, -6]), "transport", "puts iron-plate on the belt upstream."),
        (remove("steam-engine"), "power", "; the network has no generator."),
        (remove("substation"), "power", "; no pole is within reach."),
        (remove("fast-inserter"), "input", "assemblers wait for iron-plate all the time; no machine delivers it."),
    ],
)
def test_the_trace_crosses_belts_pipes_and_poles(damage, cause, ending):
    damage(world := factory(1))
    first = analysed(world)[0].bottlenecks[0]
    assert (first.cause, first.sentence[-len(ending) :]) == (cause, ending), first.sentence


@pytest.mark.parametrize("seed", range(25))
def test_any_broken_factory_has_a_bottleneck_and_whole_shares(seed):
    world, random = factory(1), Random(seed)
    world.advance(random.randrange(2000))
    for building in random.sample(list(dict.fromkeys(world.buildings.values())), random.randint(1, 25)):
        world.destroy(building)
    analysis, scene = analysed(world)
    assert analysis.bottlenecks
    for machine in scene.entities:
        assert machine_facts(machine)
        assert sum(machine.details.percents) in (0, pytest.approx(100, abs=2))


@pytest.mark.parametrize(("drills", "words"), [(1, "left idle"), (12, "no fuel")])
def test_machines_that_stopped_long_ago_count_only_if_they_would_add_much(drills, words):
    world = factory(1)
    world.destroy(named(world, "electric-mining-drill")[-1])  # which its belt has no room for
    for index in range(drills):
        world.add(Resource(world, ENTITIES["iron-ore"], world.forces["neutral"]), (50.5 + 3 * index, 0.5))
        world.create("burner-mining-drill", (51 + 3 * index, 1))
    world.advance(60 * 600)
    analysis = analysed(world)[0]
    (stall,) = (each for each in analysis.stalls if each.name == "burner-mining-drill")
    assert stall.reason.words == words
    assert (stall is analysis.stalls[-1], stall is analysis.stalls[0])[drills > 1]
    assert any(each.cause == "fuel" for each in analysis.bottlenecks) == (drills > 1)


def test_waiting_is_said_to_gain_only_while_something_runs():
    world = factory(1)
    assert analysed(world)[0].gains_by_waiting
    take_the_boilers_coal(world)
    world.advance(60 * 600)
    assert not analysed(world)[0].gains_by_waiting


def test_a_pump_whose_water_has_just_been_drawn_is_not_stalled():
    pump, boiler = (SceneMachine(name, 0, 0, status="not_connected") for name in ("offshore-pump", "boiler"))
    assert [stall.name for stall in stalls(Scene(entities=[pump, boiler]))] == ["boiler"]
