import asyncio
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest
from evolve import sandbox
from evolve.seeds.builder import SOURCE as THE_PACKAGES_OWN
from fsim.program_api import run_episode

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.game import FactorySim
from lab.games.factory_sim.program.process import BuildProcess
from lab.games.factory_sim.program.run import ProgramRun
from lab.games.factory_sim.rules import BUDGETS, SimRules
from lab.games.factory_sim.simulator import sample_scene
from tournament.config.model import Player
from tournament.errors import HostFault, LabError
from tournament.game import Match

USES_EVERY_KIND_OF_VALUE = """
def build(world):
    x, y = world.tile()
    known = {world.me(), world.marker("iron"), world.opened()} | set(world.blocked_tiles() + world.ore_tiles("coal"))
    world.place("transport-belt", x + 2, y, facing="E")
    world.place("burner-inserter", x + 2, y + 1, "N")
    for entity in sorted(set(world.entities()), key=lambda entity: entity.row)[:2]:
        world.move("W", "step")
        world.rotate(entity, reverse=entity.lanes == (0, 0) and entity.pickup not in known)
        world.give(entity, "coal", 7)
    for _ in range(world.refusals + world.inventory()["transport-belt"]):
        world.wait()
"""


@pytest.fixture
def program(tmp_path):
    def write(source):
        (tmp_path / "program.py").write_bytes(source.encode())
        return {"file": "program.py"}

    return write


@pytest.mark.parametrize(
    ("task", "source"),
    [
        (LINE, THE_PACKAGES_OWN),
        (LINE, THE_PACKAGES_OWN + "    while True:\n        world.wait()\n"),
        (BELT, USES_EVERY_KIND_OF_VALUE),
    ],
    ids=["line", "line until the budget ends", "belt"],
)
def test_a_confined_program_does_what_it_does_in_factory_sim_itself(task, source):
    with BuildProcess(source, seconds=60, confined=True) as process:
        for number in range(4):
            scene = sample_scene(task, "val", number)
            played = ProgramRun(scene, SimRules()).play(process)
            theirs = run_episode(sandbox.load(source), scene.blueprint, task=task, decision_budget=BUDGETS[task])
            assert played.failure is theirs.error is None
            for metric in ("success", "verified_output", "decisions", "refusals"):
                assert getattr(played.scenes[0], metric) == getattr(theirs, metric)


def test_a_batch_scores_the_share_solved_plus_a_tenth(run, program):
    saved_on_windows = "\ufeff" + THE_PACKAGES_OWN.replace("\n", "\r\n")
    players = program(saved_on_windows), {"baseline": "builder"}, {"baseline": "idle"}
    played = run(*players, rounds=2, rules={"mode": "program", "split": "val"})
    assert [played[name].mean for name in ("p0", "p1", "p2")] == pytest.approx([31 / 32 + 0.1, 1.1, 0])
    second_batch = played.matches[3]
    assert [scene["scene"] for scene in second_batch.results["metrics"][0]] == list(range(16, 32))
    steps, ore = second_batch.replay["seats"][0]["steps"], second_batch.replay["map"]["resources"]
    drills = [row for step in steps for row in step["entities"] if row[0] == "burner-mining-drill"]
    assert len(drills) >= 15
    assert {(x, y) for _, x, y, *_ in drills} <= {(x, y) for _, x, y, _ in ore}


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ("1 // 0", "ZeroDivisionError"),
        ("world.ore_tiles('gold')", "KeyError: 'gold'"),
        ("world.rotate(0)", "this task's world has no 'rotate'"),
        ("while True:\n        world.mine(99)", "1000 refused intents"),
        ("while True:\n        pass", "time limit of 0.5 s"),
        ("while True:\n        world.entities()", "time limit of 0.5 s"),
        ("9 ** 9 ** 9", "time limit of 0.5 s"),
        pytest.param(
            "'a' * 2 ** 31", "MemoryError", marks=pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS")
        ),
    ],
)
def test_a_program_that_goes_wrong_is_told_why_and_keeps_what_it_built(run, program, ending, told):
    [seat] = run(program(f"{THE_PACKAGES_OWN}    {ending}\n"), rules={"program_timeout_seconds": 0.5}).matches[0].seats
    [failure] = seat.failures
    assert told in failure.message
    assert "time limit" in told or failure.message.startswith("line ")
    assert seat.score == 1


def test_a_batch_gives_up_on_a_program_that_always_hangs(run, program):
    hangs = program("def build(world):\n    while True:\n        pass")
    [seat] = run(hangs, rules={"mode": "program", "program_timeout_seconds": 0.05}).matches[0].seats
    assert (len(seat.steps), seat.score) == (2, 0.1)


def test_a_file_outside_the_subset_is_refused_before_play(run, program, tmp_path):
    with pytest.raises(LabError, match=r"program\.py: line 1: .*import.*build\(world\)"):
        run(program("import os\ndef build(world):\n    pass"))
    assert not (tmp_path / "run").exists()


async def test_the_process_is_confined_holds_no_key_and_ends_with_its_match(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted-for-this-test")
    (file := tmp_path / "hangs.py").write_text("def build(world):\n    while True:\n        pass")
    rules = SimRules(program_timeout_seconds=600.0).model_dump()
    match = Match("m", LINE, 0, "factory-sim", "paused", rules, (Player(name="p", file=file),))
    earlier = set(psutil.Process().children())
    playing = asyncio.create_task(FactorySim().play(match, tmp_path, lambda event: None))

    def is_confined(child):
        return sys.platform != "linux" or child.rlimit(psutil.RLIMIT_AS)[0] != psutil.RLIM_INFINITY

    async with asyncio.timeout(60):
        while not (children := list(filter(is_confined, set(psutil.Process().children()) - earlier))):
            await asyncio.sleep(0.02)
        assert "OPENAI_API_KEY" not in children[0].environ()
        playing.cancel()
        while children[0].is_running():
            await asyncio.sleep(0.02)


def test_a_stopped_match_does_not_play_out_a_baselines_batch(tmp_path, monkeypatch):
    rules = SimRules(mode="program", scenes=8).model_dump()
    match = Match("m", LINE, 0, "factory-sim", "paused", rules, (Player(name="p", baseline="builder"),))
    scenes_begun, stopped = [], threading.Event()

    def build_once_stopped(task, call):
        scenes_begun.append(task)
        stopped.wait(60)
        play_builder(task, call)

    async def stop_in_the_first_scene():
        playing = asyncio.create_task(FactorySim().play(match, tmp_path, lambda event: None))
        while not (scenes_begun or playing.done()):
            await asyncio.sleep(0.01)
        playing.cancel()
        await asyncio.wait([playing])
        stopped.set()

    monkeypatch.setattr("lab.games.factory_sim.seat.play_builder", build_once_stopped)
    asyncio.run(stop_in_the_first_scene())  # which waits for the match's threads, as `lab` does after Ctrl-C
    assert len(scenes_begun) == 1


def test_a_process_that_exits_at_once_is_a_fault_with_a_cause(monkeypatch, tmp_path):
    (quitter := tmp_path / "python").write_text(f"#!{sys.executable}\nimport os\nos.read(0, 4096)")
    quitter.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(quitter))
    with BuildProcess("", seconds=1, confined=True) as process, pytest.raises(HostFault, match="start: it exited"):
        process.channel()


def test_a_hanging_program_does_not_outlive_a_killed_lab():
    script = """
import sys
from lab.games.factory_sim.program.process import BuildProcess
process = BuildProcess("def build(world):\\n    while True: pass", seconds=600, confined=True)
process.channel().send({})
print(flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lab:
        lab.stdout.readline()
        [child] = psutil.Process(lab.pid).children()
        lab.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)
