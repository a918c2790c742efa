from random import Random

import pytest

from lab.seat.clock import SimulatedClock


class TickCounter:
    def __init__(self, speed=10):
        self.speed, self.tick = speed, 0

    def advance(self, ticks):
        self.tick += ticks

    def cost_of(self, action):
        before = self.tick
        action()
        return self.tick - before


def latencies(seed, commands_per_step):
    """For each of 60 steps, the ticks of its round trip and of each command."""
    world = TickCounter()
    clock = SimulatedClock(world, seed)
    return [
        (
            world.cost_of(clock.charge_round_trip),
            [world.cost_of(clock.charge_command) for _ in range(commands_per_step)],
        )
        for _ in range(60)
    ]


@pytest.mark.parametrize("speed", [0.5, 1, 7, 10, 40])
def test_sleeping_for_some_ticks_gives_exactly_those_ticks(speed):
    world, luck = TickCounter(speed), Random(1)
    clock = SimulatedClock(world)
    for ticks in (luck.randrange(30_000) for _ in range(500)):
        before = world.tick
        clock.sleep(ticks / 60 / speed)
        assert world.tick - before == ticks
    assert clock.now == pytest.approx(world.tick / 60 / speed)


def test_sleeps_shorter_than_a_tick_add_up():
    world = TickCounter()
    clock = SimulatedClock(world)
    for _ in range(1000):
        clock.sleep(0.001)
    assert world.tick == 600


def test_seed_zero_is_a_quiet_machine():
    assert latencies(0, 3) == [(30, [2, 2, 2])] * 60


def test_other_seeds_draw_their_own_latencies():
    steps = latencies(1, 5)
    assert steps == latencies(1, 5)
    assert steps != latencies(2, 5) != latencies(-2, 5)
    assert {ticks for _, commands in steps for ticks in commands} == {2, 3}
    round_trips = [ticks for ticks, _ in steps]
    assert 0 <= min(round_trips) < 30 < 90 < max(round_trips) <= 120


def test_a_steps_luck_does_not_depend_on_earlier_commands():
    assert [(trip, commands[:2]) for trip, commands in latencies(7, 9)] == latencies(7, 2)


def test_a_command_takes_a_tick_even_in_a_slow_game():
    world = TickCounter(speed=1)
    assert world.cost_of(SimulatedClock(world).charge_command) == 1
