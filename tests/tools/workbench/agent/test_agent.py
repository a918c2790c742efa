"""`lab mcp` on FLE's tasks, with the SDK's own client, and `lab export` of what it stored."""

import asyncio
import json
import runpy
import sys

import pytest

from lab.api import open_run
from lab.views.cli.commands import dispatch

mcp = pytest.importorskip("mcp", reason="needs the mcp extra: pip install '.[mcp]'")

DRILL = """\
move_to(ore := nearest(Resource.IronOre))
drill = place_entity(Prototype.BurnerMiningDrill, direction=Direction.DOWN, position=ore)
chest = place_entity(Prototype.WoodenChest, position=drill.drop_position)
def fuel(machine):
    insert_item(Prototype.Coal, machine, quantity=40)"""


def client_of(*flags):
    return mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=["-m", "lab", "mcp", *map(str, flags)]))


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return f"{'ERROR ' * result.is_error}{result.content[0].text}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    async def play():
        async with client_of("--task", "iron_ore_throughput", "--seed", 2, "--steps", 3, "--out", folder) as client:
            assert "You have 3 steps" in client.instructions
            assert "position" in await ask(client, "reference", name="place_entity")
            assert "ERROR run_program takes one argument" in await ask(client, "run_program", program="pass")
            assert "1 burner-mining-drill, no fuel" in await ask(client, "run_program", code=DRILL)
            assert "Step 1 ran" in await ask(client, "try_program", code="pickup_entity(drill)\ndrill = None")
            failed = await ask(client, "run_program", code="fuel(7)")
            assert failed.startswith("ERROR Step 1 failed")
            assert "Step 0, line 5, in fuel" in failed
            assert "burner-mining-drill" in await ask(client, "observe")
            last = await ask(client, "run_program", code="fuel(drill)\nsleep(20)")
            [score] = open_run(folder).matches[0].scores  # stored by the time that the last step has answered
            assert score > 0
            assert f"Final score: {score:g}" in last
            assert "ERROR The episode is over" in await ask(client, "run_program", code="pass")

    folder = tmp_path_factory.mktemp("mcp")
    asyncio.run(play())
    return folder


def test_the_run_says_that_it_used_forks(run):
    [match] = open_run(run).matches
    assert (match.seats[0].error_steps, match.replay["seats"][0]["lab"]["forks"]) == (1, 1)
    assert "tried 1 program on forks" in match.seats[0].unreliable


def test_the_run_becomes_a_policy_that_sees_what_the_export_says(run, tmp_path, capsys, play):
    assert dispatch(["export", str(run), "--format", "policy"]) == 0
    printed = capsys.readouterr()
    assert "--task iron_ore_throughput --seed 2 --steps 3" in printed.err
    spy = "        print(__import__('json').dumps(observation), file=open('seen.jsonl', 'a'), flush=True)\n"
    spy = spy.replace("seen.jsonl", str(tmp_path / "seen.jsonl"))
    (policy := tmp_path / "saved.py").write_text(printed.out.replace("        return ", f"{spy}        return "))
    assert runpy.run_path(policy)["PROGRAMS"][0] == DRILL
    match = play(policy, task="iron_ore_throughput", seed=2, steps=3, clock="paused")
    assert match.scores == open_run(run).matches[0].scores
    assert "in fuel" in match.seats[0].steps[1].traceback

    assert dispatch(["export", str(run)]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    seen = [json.loads(line) for line in (tmp_path / "seen.jsonl").read_text().splitlines()]
    assert [line["observation"] for line in lines] == seen
    assert [(line["code"], line["output"], line["error"], line["score"]) for line in lines] == [
        (step.code, step.output, step.error, step.score) for step in match.seats[0].steps
    ]
    assert {(line["forks"], line["observation_is_exact"]) for line in lines} == {(1, True)}


async def test_a_client_that_leaves_in_mid_episode_is_stored(tmp_path):
    async with client_of("--task", "open_play", "--no-forks", "--out", tmp_path) as client:
        assert "ERROR unknown tool" in await ask(client, "try_program", code="pass")
        await ask(client, "run_program", code="move_to(ore := nearest(Resource.Coal))\nharvest_resource(ore, 5)")
    [seat] = open_run(tmp_path).matches[0].seats
    assert (len(seat.steps), seat.score > 0, seat.unreliable) == (1, True, None)


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--task open-play", "--task: unknown task 'open-play'. Did you mean 'open_play'?"),
        ("--task open_play --steps 0", "--steps: must be greater than or equal to 1"),
        ("--task open_play --split val", "--split: open_play has no such setting"),
        ("--steps 5", "--steps: construct_smelting_line has no such setting"),
    ],
)
def test_bad_flags_are_named(capsys, flags, told):
    assert dispatch(["mcp", *flags.split()]) == 2
    assert told in capsys.readouterr().err
