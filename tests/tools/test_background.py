import asyncio
import time
from contextlib import closing

import psutil
import pytest

from lab.tools.background import BackgroundRun
from tests.tournament import counting
from tournament.config.file import load_config
from tournament.errors import LabError
from tournament.events import StepPlayed
from tournament.play.executor import Local
from tournament.run_folder.writer import claim


def config_of(folder, policies, head=""):
    return load_config(counting.write_config(folder, policies, head), counting.Counting())


async def test_another_process_gives_the_same_events(tmp_path):
    config = config_of(tmp_path, {"a": "1 odd raise", "b": "2"})
    with closing(BackgroundRun(Local(counting.Counting()))) as run:
        events = [event async for event in run.play(config, tmp_path / "there", 1)]
    assert events[1:] == (await counting.play(tmp_path / "config.toml", tmp_path / "here"))[1:]


async def test_a_reader_that_stalls_does_not_hold_up_the_tournament(tmp_path):
    config = config_of(tmp_path, {"a": f"{'x' * 50_000} " * 100}, "rules = { max_steps = 100 }")
    with closing(BackgroundRun(Local(counting.Counting()))) as run:
        events = run.play(config, tmp_path / "run", 1)
        await anext(events)
        wait_without_reading(lambda: any(tmp_path.rglob("results.json")))
        assert sum([isinstance(event, StepPlayed) async for event in events]) == 100


def wait_without_reading(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


async def test_stopping_ends_the_events_and_the_process(tmp_path):
    config, before = config_of(tmp_path, {"a": "1 wait"}), set(psutil.Process().children())
    with closing(BackgroundRun(Local(counting.Counting()))) as run:
        async for event in run.play(config, tmp_path / "run", 1):
            if isinstance(event, StepPlayed):
                run.stop()
    assert set(psutil.Process().children()) <= before
    assert not any(tmp_path.rglob("results.json"))


async def test_a_run_can_be_stopped_while_its_game_prepares(tmp_path):
    config = config_of(tmp_path, {"a": "1"}, 'name = "never ready"')
    with closing(BackgroundRun(Local(counting.Counting()))) as run:
        asyncio.get_running_loop().call_later(0.2, run.stop)
        async with asyncio.timeout(20):
            assert [event async for event in run.play(config, tmp_path / "run", 1)] == []
    assert not (tmp_path / "run").exists()


async def test_errors_reach_the_parent(tmp_path):
    config = config_of(tmp_path, {"a": "1"})
    refused = pytest.raises(LabError, match="Another run")
    with claim(tmp_path / "run"), closing(BackgroundRun(Local(counting.Counting()))) as run, refused:
        await anext(run.play(config, tmp_path / "run", 1))
    with closing(BackgroundRun(Local(None))) as run, pytest.raises(LabError, match="ended early"):
        await anext(run.play(config, tmp_path / "run", 1))
