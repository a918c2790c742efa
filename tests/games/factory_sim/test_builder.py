import random

import pytest

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.builder.paths import HEADINGS, STEP, find_walk, touches


@pytest.mark.parametrize("task", [LINE, BELT])
def test_it_solves_the_first_32_val_scenes_through_the_tools_alone(rollout, task):
    for number in range(32):
        played = rollout(task, number, split="val")
        play_builder(task, lambda tool, arguments, played=played: played.call(tool, arguments).output)
        [metrics] = played.played().scenes
        assert metrics.success, metrics
        assert metrics.tool_calls <= 120


def test_it_still_finishes_when_the_budget_is_too_small(rollout):
    played = rollout(BELT, decision_budget=20)
    play_builder(BELT, lambda tool, arguments: played.call(tool, arguments).output)
    assert (played.played().scenes[0].finished, played.played().score) == (True, 0)


def far_from(goal):
    return lambda point: max(0, abs(point[0] - goal[0]) + abs(point[1] - goal[1]) - 1.1)


@pytest.mark.parametrize("seed", range(10))
def test_a_walk_goes_round_walls(seed):
    rng = random.Random(seed)
    walls = {(10, y) for y in range(-8, 9)} | {(rng.randint(2, 17), rng.randint(-12, 12)) for _ in range(30)}
    x, y = start = rng.random(), rng.random()
    for direction, steps in find_walk(start, walls, far_from((20, 0))):
        for _ in range(steps):
            x, y = x + HEADINGS[direction][0] * STEP, y + HEADINGS[direction][1] * STEP
            assert not touches((x, y), walls)
    assert far_from((20, 0))((x, y)) == 0


def test_there_is_no_walk_out_of_a_pen():
    pen = {(x, y) for x in range(-3, 4) for y in range(-3, 4) if 3 in (abs(x), abs(y))}
    assert find_walk((0.5, 0.5), pen, far_from((20, 0))) is None
