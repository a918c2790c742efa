"""A tool is told of a failure in the same words, whatever marks and numbers the message has."""

from types import SimpleNamespace

from fle.env.tools import Controller
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.seat.patches.fast.speedups import install_speedups

PIECES = [*" ,.-+=ex0'\"[]{}\\\n", "0", "17", "905", "b", '["b"] = ', "a = 3", "Couldn't"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_failures_are_read_as_fle_reads_them(message):
    reply = f'{{ ["a"] = false,["b"] = [string "global.actions.nearest = function(pl..."]:53: {message},}}'
    server = SimpleNamespace(rcon_client=SimpleNamespace(send_command=lambda command: reply))
    tool = Controller(server, SimpleNamespace(agent_index=0))
    stock = tool.execute()
    with install_speedups():
        assert tool.execute() == stock
