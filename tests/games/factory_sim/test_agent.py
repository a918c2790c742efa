import json
from itertools import pairwise

import pytest
from evolve.seeds.builder import SOURCE as THE_PACKAGES_OWN

from lab.games.factory_sim import TASKS
from tests.games.factory_sim.responses_server import function_call, like_the_builder, message, reasoning, serving
from tournament.errors import LabError

pytest.importorskip("openai", reason="needs the toolplay extra: pip install '.[toolplay]'")

KEY = "sk-planted-in-this-test"


@pytest.fixture
def ask(run):
    """Plays a prompt player against a local server, and gives the run and the requests that the server got."""

    def play(answer, **settings):
        with serving(answer) as (address, requests):
            env = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": KEY}
            return run({"prompt": "Be quick.", "model": "local", "env": env}, **settings), requests

    return play


def looks_for_ever(request, turn):
    return [function_call("me", {}, f"call_{turn}")]


@pytest.mark.parametrize("task", TASKS)
def test_it_finishes_the_task_and_carries_its_reasoning(ask, task):
    played, requests = ask(like_the_builder(task), tasks=[task])
    [seat] = played.matches[0].seats
    assert (seat.score, seat.steps[-1].code) == (1, "finish()")
    assert (requests[0]["model"], requests[0]["store"]) == ("local", False)
    assert "Be quick." in requests[0]["input"][0]["content"]
    assert task in requests[0]["instructions"]
    assert {"move", "finish"} < {tool["name"] for tool in requests[0]["tools"]}
    for turn, (before, after) in enumerate(pairwise(requests)):
        *kept, thought, call, output = after["input"]
        assert (kept, thought) == (before["input"], reasoning(turn))
        assert output == {"type": "function_call_output", "call_id": call["call_id"], "output": seat.steps[turn].output}
    assert "thought 3" in seat.steps[3].decision.exchanges[0].reply
    usage = played.matches[0].outcomes[0].usage
    assert (usage.calls, usage.input_tokens) == (len(requests), 100 * len(requests))


def test_each_call_of_a_turn_is_answered_even_a_broken_one(ask):
    calls = [
        function_call("move", '{"direction": ', "a"),
        function_call("fly", {}, "b"),
        function_call("wait", "", "c"),
    ]
    played, requests = ask(lambda request, turn: [message("I give up.")] if turn else calls)
    outputs = {item["call_id"]: item["output"] for item in requests[1]["input"][-3:]}
    assert outputs["a"].startswith("error: invalid JSON in arguments")
    assert outputs["b"] == "error: unknown tool 'fly'"
    assert json.loads(outputs["c"]) == {"ok": True, "result": True}
    [seat] = played.matches[0].seats
    assert (len(requests), seat.score) == (2, 0)
    assert "never called finish" in seat.steps[-1].output


def test_the_turn_limit_ends_a_rollout(ask):
    played, requests = ask(looks_for_ever, rules={"max_turns": 3})
    assert (len(requests), played.matches[0].scores) == (3, [0])
    assert "its 3 turns" in played.matches[0].seats[0].steps[-1].output


def test_the_runs_cap_holds_across_matches(ask):
    played, requests = ask(looks_for_ever, rounds=3, max_model_calls=5)
    assert len(requests) == 5
    assert {match.seats[0].steps[-1].decision.cause for match in played.matches} == {"budget"}
    assert played["p0"].unreliable == 3


def test_a_rejected_key_is_tried_once_and_never_stored(ask):
    played, requests = ask(lambda request, turn: 401 if turn else [message(KEY), function_call(KEY, {}, "a")])
    assert len(requests) == 2
    assert "rejected the credentials" in played.matches[0].seats[0].unreliable
    assert not [file for file in played.folder.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_without_credentials_nothing_is_played(run, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(LabError, match=r"no credentials.*OPENAI_API_KEY"):
        run({"baseline": "llm"})


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        (f"My plan.\n```python\n{THE_PACKAGES_OWN}```", 1.1),
        ("```python\ndef build(world):\n    print(1)\n```", -0.1),
        ("I would rather not.", 0),
    ],
    ids=["accepted", "refused", "none"],
)
def test_in_program_mode_it_writes_one_program_for_the_batch(ask, reply, score):
    played, requests = ask(lambda request, turn: reply, rules={"mode": "program", "scenes": 3})
    [seat] = played.matches[0].seats
    assert (len(requests), seat.score) == (1, score)
    assert "def build(world)" in json.dumps(requests[0]["messages"])
    assert seat.steps[0].decision.exchanges[0].reply == reply


def test_a_program_that_was_cut_off_is_said_to_be(ask):
    played, _ = ask(
        lambda request, turn: ("```python\ndef build(wor", "length"), rules={"mode": "program", "scenes": 1}
    )
    assert "Raise PLAYER_MAX_OUTPUT_TOKENS" in played.matches[0].seats[0].steps[0].output
