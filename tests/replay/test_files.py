"""What the writer stores, the reader gives back."""

import json
import random

import pytest

from lab.replay.reader import decode_replay
from lab.replay.schema import RecordedSeat, Setting, Step, StepExtras, Task, scene_fields
from lab.replay.steps import as_event, redacted
from lab.replay.writer import encode_replay
from tournament.records import Decision, Exchange

WORLD = {"entities": [["boiler", 1.0, 2.5, 2, "working", 3.0, 2.0]], "inventory": {"coal": 5}}


def written(*steps):
    seats = [RecordedSeat(name="mine", final_score=1.0, steps=list(steps))]
    return encode_replay({}, Setting("embedded"), Task("open_play"), {"trees": [[1, 2]]}, seats, {})


def step(**fields):
    return Step(step=0, score=0.0, **scene_fields(json.dumps(WORLD)), **fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_text_and_the_world_come_back(encoding):
    chance = random.Random(0)
    for _ in range(50):
        text = "".join(chance.choices(["a", '"', "\\", "\\ud8", "\n", "\0", "é", "🏭", "\ud800 "], k=4))
        data = written(step(code=text, output=text, lab=StepExtras(warnings=(text,))))
        replay = decode_replay(data.decode().encode(encoding), "it")
        [read] = replay.seats[0].steps
        assert (read.code, read.output, read.lab.warnings) == (text, text, (text,))
        assert (read.scene().entities[0].name, read.scene().inventory) == ("boiler", {"coal": 5})
        assert replay.terrain().trees == [(1, 2)]


@pytest.mark.parametrize(
    "stored",
    [
        {"score": 18.75, "throughput": 18.75, "wall_ms": 3500, "lab": {"think_seconds": 3}},  # as 0.1.0 wrote it
        {"score": 213, "throughput": None, "wall_ms": 500, "lab": {"think_seconds": 3, "score": 18.75}},
    ],
)
def test_a_step_shows_its_rate_and_times_whichever_version_stored_it(stored):
    document = json.loads(written(step()))
    document["seats"][0]["steps"][0].update(stored)
    event = as_event(decode_replay(json.dumps(document).encode(), "it").seats[0].steps[0], "match", 0)
    assert (event.score, event.think_seconds, event.run_seconds) == (18.75, 3, 0.5)


def test_a_replay_keeps_no_prompt_or_note():
    decision = Decision(source="llm", say="hello", note="private", exchanges=(Exchange("private", "private"),))
    data = written(step(lab=StepExtras(decision=decision)))
    assert b"private" not in data
    assert decode_replay(data, "it").seats[0].steps[0].lab.decision.say == "hello"


def test_a_secret_is_hidden_in_every_text_of_a_step():
    extras = StepExtras(warnings=("key",), decision=Decision(source="llm", say="key", detail="key"))
    hidden = redacted(step(code="key", output="key", lab=extras), lambda text: text.replace("key", "***"))
    assert written(hidden).count(b"***") == 5


@pytest.mark.parametrize(("direction", "footprint"), [(0, (3, 2)), (2, (2, 3)), (4, (3, 2)), (6, (2, 3))])
def test_a_footprint_turns_with_its_machine(direction, footprint):
    world = json.dumps({"entities": [["boiler", 0, 0, direction, "working", 3, 2]]})
    [boiler] = Step(step=0, score=0.0, **scene_fields(world)).scene().entities
    assert boiler.footprint == footprint
    assert tuple(len(set(axis)) for axis in zip(*boiler.tiles(), strict=True)) == footprint
