import asyncio
import json
import random
import runpy

import pytest
import pytest_asyncio

from lab.replay.reader import decode_replay
from lab.tools.console.console import Console
from lab.tools.console.opening import Opening, RecordedStep, before_step
from lab.tools.console.policy_file import save_policy
from scripts.benchmarks.sprawl_player import SprawlPolicy
from tournament.errors import LabError

pytestmark = pytest.mark.asyncio(loop_scope="module")

MINE = "ore = nearest(Resource.IronOre)\nmove_to(ore)\nharvest_resource(ore, quantity=5)"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def console():
    console = Console()
    yield console
    await console.close()


def replay_of(steps, task="open_play"):
    steps = [{"step": number, "score": 0, **step} for number, step in enumerate(steps)]
    seats = [{"name": "bot", "final_score": 0, "steps": steps}]
    replay = {"format": "cogame-factorio-replay", "version": 1, "task": {"key": task}, "seats": seats}
    return decode_replay(json.dumps(replay).encode(), "a replay")


async def test_undo_restores_the_world_and_the_variables(console):
    console.start(Opening())
    await console.run(MINE + "\nmark = 1")
    first = await console.run("mark += 1\nharvest_resource(ore, quantity=7)\nprint(mark)")
    assert first.outcome.snapshot["inventory"]["iron-ore"] == 12
    again = await console.run(console.undo().code)
    assert again.outcome == first.outcome
    assert len(console.turns) == 2


async def test_a_cancelled_program_costs_no_earlier_step(console):
    console.start(Opening())
    await console.run("kept = 41")
    endless = asyncio.create_task(console.run("while True:\n    pass"))
    await asyncio.sleep(0)
    endless.cancel()
    assert "42" in (await console.run("print(kept + 1)")).outcome.output
    assert len(console.turns) == 2


async def test_it_starts_before_any_step_of_a_replay_and_notices_a_different_score(console):
    replay = replay_of([{"code": MINE}, {"noop": True, "score": 1234}, {"code": "never_run()"}])
    console.start(before_step(replay, 0, 2))
    await console.catch_up()
    assert console.moves == [RecordedStep(MINE), RecordedStep(None)]
    assert console.drift == (1234, console.turns[-1].outcome.score)
    assert "5" in (await console.run("print(inspect_inventory()[Prototype.IronOre])")).outcome.output
    assert console.drift is None


async def test_hurrying_through_a_replay_s_steps_leaves_the_same_world(console):
    moves = [RecordedStep(SprawlPolicy().program(step, {})) for step in range(3)]
    console.start(Opening())
    by_hand = [await console.run(move.code) for move in moves]
    console.start(Opening(moves=tuple(moves)))
    await console.catch_up()
    assert [turn.has_entities for turn in console.turns] == [False, False, True]
    assert [turn.outcome.output for turn in console.turns] == [turn.outcome.output for turn in by_hand]
    assert console.turns[-1].outcome == by_hand[-1].outcome


async def test_what_cannot_be_played_is_refused(console):
    console.start(Opening())
    with pytest.raises(LabError, match="no step to take back"):
        console.undo()
    with pytest.raises(LabError, match="at most 65,536"):
        await console.run("#" * 65_537)
    with pytest.raises(LabError, match="played on factory-sim"):
        before_step(replay_of([], "belt_smelting"), 0, 0)


async def test_a_saved_policy_sends_each_program_exactly(tmp_path):
    chance, pieces = random.Random(0), ['"', '"""', "'", "\\", "\n", "\n", "\r", "\t", "{x}", "工", "\ud800", "\0", "a"]
    codes = [MINE, *("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(500))]
    save_policy([*map(RecordedStep, codes), RecordedStep(None)], path := tmp_path / "saved.py")
    policy = runpy.run_path(str(path))["ConsolePolicy"]()
    assert [policy.program(step, {}) for step in range(len(codes) + 2)] == [*codes, "pass", "sleep(30)"]
    assert MINE in path.read_text()
