import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.games.factorio.wire import Noop, Program, WrongStep, read_reply

VALUES = st.none() | st.booleans() | st.integers(0, 2) | st.floats() | st.text(max_size=3) | st.just([])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        pytest.param("[" * 100_000, id="deep"),
        '{"type": "chat", "step": 1, "code": ""}',
        '{"type": "program", "step": true, "code": ""}',
        '{"type": "program", "code": ""}',
        '{"type": "program", "step": 1, "code": 5}',
    ],
)
def test_malformed(text):
    assert read_reply(text, 1).cause == "malformed"


def test_a_late_reply_is_only_late_however_bad_its_code():
    assert isinstance(read_reply('{"type": "program", "step": 0, "code": null}', 1), WrongStep)


@settings(derandomize=True, deadline=None, database=None)
@given(st.fixed_dictionaries({"type": st.just("program") | VALUES, "step": st.just(1) | VALUES, "code": VALUES}))
def test_only_text_for_the_waiting_step_runs(reply):
    verdict = read_reply(json.dumps(reply), 1)
    for_this_step = reply["type"] == "program" and reply["step"] == 1 and reply["step"] is not True
    if for_this_step and isinstance(reply["code"], str):
        assert verdict == Program(reply["code"])
    else:
        assert isinstance(verdict, Noop | WrongStep)
