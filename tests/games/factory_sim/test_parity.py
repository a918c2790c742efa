"""Tool calls against the same actions on factory-sim's own World, which is set up here without any of the lab."""

import json
import random
from contextlib import suppress

import pytest
from evolve import evaluate
from fsim import scenes
from fsim.program_api import TASK_PROFILES, BudgetExhausted, SimBackend, World, WorldV3
from fsim.rl import RlEnv

from lab.games.factory_sim import BELT, LINE, TASKS
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.simulator import sample_scene

BATCHES = {
    1: [1],
    5: [5],
    20: [20],
    2: [1, 1],
    7: [5, 1, 1],
    10: [5, 5],
    25: [20, 5],
    40: [20, 20],
    130: [20] * 6 + [5, 5],
}


class Direct:
    """Each tool, spelt out as single actions."""

    def __init__(self, task, number):
        self.env, blueprint = RlEnv(), scenes.sample(task, "train", number)[1]
        self.env.reset(task, blueprint, action_space=TASK_PROFILES[task])
        self.backend = SimBackend(self.env)
        markers = blueprint["public_markers"]
        self.world = WorldV3(self.backend, 2500, markers=markers) if task == BELT else World(self.backend, 600)

    def do(self, tool, arguments):
        with suppress(BudgetExhausted):
            (getattr(self, tool, None) or getattr(self.world, tool))(**arguments)

    def move(self, direction, stride, count=1):
        for _ in range(count):
            before = self.world.me()
            self.world.move(direction, stride)
            if abs(self.world.me()[0] - before[0]) + abs(self.world.me()[1] - before[1]) < 0.02:
                break

    def wait(self, count):
        for _ in range(count):
            self.world.wait()

    def give(self, row, item, amount):
        self._transfer(self.world.give, row, amount, item)

    def take(self, row, item, amount):
        self._transfer(self.world.take, row, amount, item)

    def take_fuel(self, row, amount):
        self._transfer(self.world.take_fuel, row, amount)

    def mine(self, row):
        self.world.mine(row)

    def rotate(self, row, reverse):
        self.world.rotate(row, reverse)

    def inspect(self, row):
        self.world.inspect(row)

    def mine_resource(self, x, y, amount):
        for batch in BATCHES[amount]:
            target = self._held() + batch
            if not self.world.mine_resource(x, y, batch):
                break
            while self._held() < target:
                self.world.wait()

    def _transfer(self, action, row, amount, *item):
        entity = next((each for each in self.world.entities() if each.row == row), row)
        for batch in BATCHES[amount]:
            failures = self.world.failures
            if not action(entity, *item, batch) or self.world.failures > failures:
                break

    def _held(self):
        return sum(self.world.inventory().values())


def assert_same(played, direct):
    ours, theirs = played.simulation.world, direct.world
    for counter in ("decisions", "refusals", "failures"):
        assert getattr(ours, counter) == getattr(theirs, counter)
    for query in ("me", "inventory", "entities", "decisions_left"):
        assert getattr(ours, query)() == getattr(theirs, query)()
    shown = json.loads(played.steps[-1].scene_json())
    assert shown["tick"] == direct.env.rl.env.tick
    assert {item: shown["inventory"].get(item, 0) for item in theirs.inventory()} == theirs.inventory()
    assert tuple(shown["character"].values()) == theirs.me()
    on_map = {tuple(row[1:3]) for row in shown["entities"]} | {tuple(row[:2]) for row in shown["belts"]}
    assert {
        (each.x, each.y) for each in theirs.entities() if not each.remembered and each.kind != "container"
    } <= on_map


def random_call(rng, task, world):
    x, y = (part + rng.randint(-6, 6) for part in world.tile())
    row, amount, facing = (
        rng.randrange(5),
        rng.choice([1, 2, 5, 7, 25] if task == BELT else [1, 5, 20]),
        rng.choice("NESW"),
    )
    machines = ["burner-mining-drill", "stone-furnace"] + ["transport-belt", "burner-inserter"] * (task == BELT)
    count = {"count": rng.randint(1, 2)} if task == BELT else {}
    calls = [
        ("move", {"direction": facing, "stride": rng.choice(["long", "step", "nudge"]), **count}),
        ("place", {"item": rng.choice(machines), "x": x, "y": y, "facing": facing}),
        ("give", {"row": row, "item": "coal", "amount": amount}),
        ("take", {"row": row, "item": "coal", "amount": amount}),
        ("wait", {"count": rng.randint(1, 4)}),
        ("mine", {"row": row}),
    ]
    if task == BELT:
        calls += [
            ("rotate", {"row": row, "reverse": rng.random() < 0.5}),
            ("take_fuel", {"row": row, "amount": amount}),
            ("inspect", {"row": row}),
        ]
    return rng.choice(calls + calls[1:3])


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(6))
def test_random_calls_spend_the_same_decisions_and_reach_the_same_state(rollout, task, seed):
    played, direct, rng = rollout(task, seed), Direct(task, seed), random.Random(seed)
    for _ in range(150):
        tool, arguments = random_call(rng, task, direct.world)
        assert "error" not in played.use(tool, **arguments)
        direct.do(tool, arguments)
        assert_same(played, direct)
    assert direct.world.decisions > 50


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("number", range(3))
def test_a_whole_build_is_verified_alike(rollout, task, number):
    played, direct = rollout(task, number), Direct(task, number)

    def call(tool, arguments):
        step = played.call(tool, arguments)
        if tool in ("move", "place", "give", "mine_resource"):
            direct.do(tool, arguments)
            assert_same(played, direct)
        return step.output

    play_builder(task, call)
    if task == BELT:
        direct.world.finish()
    [metrics] = played.played().scenes
    assert (metrics.success, metrics.verified_output) == direct.backend.finish(lambda: None)
    assert metrics.success
    assert metrics.decisions == direct.world.decisions


@pytest.mark.parametrize("task", [LINE, BELT])
def test_scenes_are_those_of_factory_sims_own_sets(task):
    sets = evaluate.scene_sets(3, 3, 3, task=task)
    for split in ("train", "val", "holdout"):
        drawn = [sample_scene(task, split, number) for number in range(3)]
        assert [(scene.family, scene.blueprint) for scene in drawn] == [(row[0], row[-1]) for row in sets[split]]
