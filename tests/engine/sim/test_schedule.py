from math import inf
from random import Random
from runpy import run_path
from types import SimpleNamespace

import pytest

from lab.compiled import LAB

# From the source, since only compiled classes can own a compiled timer.
Schedule, Timer = map(run_path(str(LAB / "engine/sim/schedule.py")).get, ["Schedule", "Timer"])


@pytest.mark.parametrize("seed", range(20))
def test_timers_fire_by_time_and_then_by_age_however_they_are_moved(seed):
    random, schedule, fired = Random(seed), Schedule(), []
    expected = {}  # when each timer is due, by its age

    def move_some():
        for index in random.sample(range(len(timers)), 3):
            expected[index] = random.choice([schedule.now, schedule.now + 0.5, schedule.now + 2, inf])
            if expected[index] == inf:
                timers[index].cancel()
            else:
                schedule.set(timers[index], expected[index])

    def fire(index):
        assert (schedule.now, index) == min((due, age) for age, due in expected.items())
        del expected[index]
        fired.append(index)
        if random.random() < 0.4:
            move_some()

    timers = [Timer(SimpleNamespace(on_timer=lambda index=index: fire(index))) for index in range(12)]
    for end in range(1, 60):
        move_some()
        schedule.run_until(float(end))
        assert end < schedule.next_due() == min(expected.values(), default=inf)
    assert len(fired) > 100
