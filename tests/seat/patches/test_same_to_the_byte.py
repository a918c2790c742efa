"""All that the lab keeps or short-cuts for speed changes no reply, output or observation."""

import re

import pytest
from fle.env import namespace
from fle.env.tools import Controller
from slpp import SLPP, slpp

from lab.engine import Engine
from lab.seat.clock import SimulatedClock
from lab.seat.host.view import read_view
from lab.seat.patches import boot_as_the_league_does, cleaner
from lab.seat.patches.shortcuts import install_shortcuts
from players.client import FunctionPolicy
from scripts.benchmarks.sprawl_player import SprawlPolicy

# Each changes something that a description may have kept, and looks again.
MEDDLING = [
    """
move_to(Position(x=10, y=10))
chest = place_entity(Prototype.WoodenChest, position=Position(x=12.5, y=10.5))
arm = place_entity_next_to(Prototype.BurnerInserter, chest.position, Direction.RIGHT)
print(get_entities())
oven = place_entity(Prototype.StoneFurnace, position=Position(x=15, y=11))
print(get_entities())
for turn in (Direction.LEFT, Direction.UP, Direction.RIGHT):
    arm = rotate_entity(arm, turn)
    print(arm, get_entities())
insert_item(Prototype.Coal, chest, 20)
insert_item(Prototype.Coal, arm, 2)
sleep(5)
print(extract_item(Prototype.Coal, oven, 1), get_entities())
pickup_entity(oven)
""",
    """
maker = place_entity(Prototype.AssemblingMachine2, position=Position(x=15.5, y=10.5))
for recipe in (Prototype.IronGearWheel, Prototype.CopperCable, Prototype.IronGearWheel):
    maker = set_entity_recipe(maker, recipe)
    print(maker, get_prototype_recipe(recipe), inspect_inventory(maker))
for x in range(9, 14):
    print(can_place_entity(Prototype.Pipe, position=Position(x=x + 0.5, y=13.5)))
    print(place_entity(Prototype.Pipe, position=Position(x=x + 0.5, y=13.5)))
    print(can_place_entity(Prototype.Pipe, position=Position(x=x + 0.5, y=13.5)))
pickup_entity(Prototype.Pipe, Position(x=11.5, y=13.5))
move_to(Position(x=11.5, y=13.5))
print(get_entities())
move_to(Position(x=0, y=0))
""",
    """
for kind in (Resource.Wood, Resource.Wood, Resource.Stone):
    move_to(nearest(kind))
    print(harvest_resource(nearest(kind), 6), nearest(kind), score())
print(craft_item(Prototype.WoodenChest, 2), craft_item(Prototype.StoneFurnace))
place_entity(Prototype.WoodenChest, position=Position(x=500, y=500))
""",
]


class RecordedEngine(Engine):
    def command(self, text):
        self.replies.append(super().command(text))
        return self.replies[-1]


def play(policy, steps, plainly, monkeypatch):
    """The engine's replies, and the observations with the programs' output."""
    engine = RecordedEngine(forgetful=plainly)
    engine.replies = []
    instance = boot_as_the_league_does(engine, SimulatedClock(engine))
    if plainly:
        monkeypatch.setattr(slpp, "decode", SLPP().decode)
        monkeypatch.setattr(Controller, "clean_response", cleaner.stock_clean_response)
        monkeypatch.delattr(namespace, "compile")
    else:
        install_shortcuts(engine)
    observations = []
    for step in range(steps):
        output = instance.eval(policy.program(step, {}))[2]
        seen = read_view(instance).observation_json(score=0, speed=10, verification=None, program={"output": output})
        observations.append(seen)
    assert engine.take_faults() == []
    return engine.replies, observations


@pytest.mark.parametrize(
    ("policy", "steps", "errors"),
    [(SprawlPolicy(), 6, 0), (FunctionPolicy(lambda step, _: MEDDLING[step]), len(MEDDLING), 1)],
    ids=["sprawl", "meddling"],
)
def test_the_quick_way_and_the_plain_way_agree(policy, steps, errors, monkeypatch):
    replies, observations = play(policy, steps, False, monkeypatch)
    plain_replies, plain_observations = play(policy, steps, True, monkeypatch)
    assert replies == plain_replies
    assert observations == plain_observations
    assert sum(bool(re.search("Error|Exception", seen)) for seen in observations) == errors
