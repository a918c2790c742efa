"""A policy that hangs before it connects."""

import os
import sys
from itertools import count

import psutil
import pytest

from lab.policy import startup_timeout
from lab.policy.startup_timeout import CpuUse


@pytest.mark.parametrize(
    ("share", "queued", "samples"),
    [(0, False, 8), (1, True, 8), (4, True, 8), (1 / 8, True, 64), (1 / 8, False, 64), (1 / 128, True, 1024)],
    ids=["asleep", "spinning", "on four cores", "starved", "starved thread", "barely running"],
)
async def test_only_its_own_time_counts(monkeypatch, share, queued, samples):
    sample, taken = 2**-20, count(1)
    monkeypatch.setattr(startup_timeout, "SAMPLE_SECONDS", sample)
    monkeypatch.setattr(startup_timeout, "TIMEOUT_SECONDS", 8 * sample)

    async def measure():
        return CpuUse(next(taken) * share * sample, queued)

    assert await startup_timeout.runs_out(measure, settled=lambda: False)
    assert next(taken) - 1 == samples


@pytest.mark.parametrize(("system", "queued"), [("linux", True), ("darwin", False)])
def test_the_status_is_not_used_on_macos_where_it_is_always_running(monkeypatch, system, queued):
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    monkeypatch.setattr(sys, "platform", system)
    assert startup_timeout.cpu_use_of_tree(os.getpid()).queued == queued


@pytest.mark.parametrize("hang", ["time.sleep(600)", "while True: pass"])
async def test_it_costs_one_message(play, policy, monkeypatch, hang):
    monkeypatch.setattr(startup_timeout, "SAMPLE_SECONDS", 0.1)
    monkeypatch.setattr(startup_timeout, "TIMEOUT_SECONDS", 1.5)
    played = await play(policy("pass", top=f"print('loading')\n{hang}"))
    (failure,) = played.failures
    assert "had not connected" in failure.message and "player_connect_timeout_seconds" in failure.message
    assert (failure.fatal, failure.step, failure.traceback) == (True, None, "loading")
    assert played.results["dead_seats"] == [True]


async def test_a_connect_timeout_of_the_authors_is_waited_out(play, policy, monkeypatch):
    monkeypatch.setattr(startup_timeout, "SAMPLE_SECONDS", 0.01)
    monkeypatch.setattr(startup_timeout, "TIMEOUT_SECONDS", 0.01)
    played = await play(policy("return 'pass'", top="time.sleep(0.3)"), player_connect_timeout_seconds=300)
    assert (played.failures, played.results["steps_completed"]) == ([], [2])
