"""What the model is told, and how its reply is read."""

import json
import random

import pytest

from players.prompting.reply import Reply, UnusableReply, read_reply
from players.prompting.situation import Situation


@pytest.mark.parametrize(
    "text",
    [
        '{"code": "a = 1\\nb = 2", "mood": "fine", "say": 7}',
        '{"code": "a = 1\nb = 2"}',
        '{"code": "```python\\na = 1\\nb = 2```"}',
        'Given {"x": 1} and {"broken, I reply {"answer": {"code": "a = 1\\nb = 2"}}.',
        '<think>Perhaps {"code": "draft()"}</think>{"code": "a = 1\\nb = 2"}',
    ],
)
def test_replies_as_models_write_them(text):
    assert read_reply(text) == Reply("a = 1\nb = 2", "", "")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("sleep(5)", "no complete JSON object"),
        ('{"code": "cut off in the mid', "no complete JSON object"),
        ('{"a":' * 5000, "no complete JSON object"),
        ('{"code": " "}', "has no program"),
        ('{"code": ["sleep(5)"]}', "has no program"),
        ('{"code": "a = 1\\nfor b in"}', "syntax error on line 2"),
        ('{"code": "print(\'\\ud800\')"}', "not text that Python can read"),
        (json.dumps({"code": "#" * 65_537}), "the limit is 65,536"),
    ],
    ids=range(8),
)
def test_the_hint_says_what_was_wrong(text, problem):
    with pytest.raises(UnusableReply, match=problem):
        read_reply(text)


def test_caps_count_code_points():
    reply = read_reply(json.dumps({"code": "pass", "say": "🏭" * 200, "note": "a\nb" + "é" * 300}))
    assert (reply.say, reply.note) == ("🏭" * 120, "a b" + "é" * 237)


def test_a_damaged_reply_is_unusable_or_a_program_that_compiles():
    chance, whole = random.Random(0), json.dumps({"code": "d = {'a': \"b\"}\nprint(d)", "say": "hi"})
    for _ in range(500):
        cut = chance.randrange(len(whole))
        try:
            reply = read_reply(whole[:cut] + chance.choice('{}"\\\0\n') + whole[cut + chance.randrange(3) :])
        except UnusableReply:
            continue
        assert len(reply.say) <= 120
        assert compile(reply.code, "program", "exec")


def test_the_situation_names_what_is_stalled_and_stays_short():
    drills = [
        {"name": "drill", "status": "no_fuel" if x < 2 else "working", "position": {"x": x, "y": 7.5}}
        for x in range(2000)
    ]
    observation = {"entities": drills, "last_program": {"code": "x" * 60_000, "output": "y" * 60_000 + "Error!"}}
    situation = Situation()
    *_, text = (situation.describe(step, 30, observation) for step in range(30))
    assert "Stalled:\n- 2 drill, no_fuel at (0, 7.5) (1, 7.5)" in text
    assert "- 1998 drill at (2, 7.5)" in text
    assert text.endswith("Error!")
    assert len(text) < 6000
