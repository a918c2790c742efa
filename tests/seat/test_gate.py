"""The gate as a pure function, checked against slpp, which writes FLE's commands, and Lua, which reads them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lupa.lua52 import LuaRuntime, lua_type
from slpp import slpp

from lab.seat.gate import CommandRefused, admit

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def call(action, arguments):
    return f"/silent-command a, b = pcall(global.actions.{action}, {arguments}); rcon.print(dump({{a=a, b=b}}))"


def as_fle_sends(*values):
    return call("print", ",".join(map(slpp.encode, values)))


def received(command):
    """The arguments that the action gets, in a Lua where any other call or assignment fails."""
    lua, calls = LuaRuntime(), []
    run = lua.eval(
        """function(source, note)
          local env = {global = {actions = {}}, dump = type, rcon = {print = type}}
          function env.pcall(_, ...) note(...) end
          setmetatable(env, {__newindex = function(_, name) assert(name == "a" or name == "b") end})
          local chunk = load(source, "", "t", env)
          if chunk then chunk() end
        end"""
    )
    run(command.removeprefix("/silent-command "), lambda *values: calls.append([plain(value) for value in values]))
    return calls


def plain(value):
    return {key: plain(inner) for key, inner in value.items()} if lua_type(value) == "table" else value


@pytest.mark.parametrize(
    "command",
    [
        "/sc rcon.print(global.elapsed_ticks or 0)",
        "/silent-command a, b = pcall(global.actions.score); rcon.print(dump({a=a, b=b}))",
        "/silent-command rcon.print(global.actions.get_walking_queue_length(1))",
        "/silent-command rcon.print(global.actions.get_resource_name_at_position(1, -2.5, 3))",
        call("insert_item", '1,"coal",5,-0.0,1e-07,nil'),
        call("get_entities", r'1,inf,"[\"stone-furnace\", \"pipe\"]"'),
        call("inspect_inventory", '1,true,0,0,""'),
        call("place_entity", '1,"pipe",,2,3,false'),
    ],
)
def test_an_ordinary_command_keeps_its_spelling(command):
    """Lua's error messages quote the command."""
    assert admit(command).text == command


@pytest.mark.parametrize(
    "command",
    [
        "",
        "hello",
        "/quit",
        "/sc game.speed = 100",
        "/sc rcon.print(global.elapsed_ticks or 0) game.speed = 100",
        "/silent-command rcon.print(global.actions.reset(1))",
        "/silent-command rcon.print(global.actions.harvest_resource(1, 0, 0, 9, 9))",
        call("set_inventory", '1,"{}"'),
        call("regenerate_resources", "1"),
        call("sleep or global.actions.reset", "1"),
        call("sleep", "game.reset_game_state()"),
        call("sleep", "1); game.speed = (100"),
        call("sleep", "1 --"),
        call("sleep", "1}"),
        call("sleep", "{1"),
        call("sleep", "[1] = 2"),
        call("sleep", "{[{}] = 2}"),
        call("sleep", "infinity"),
        call("sleep", '"a" .. "b"'),
        call("sleep", "[[a]]"),
        call("sleep", "\N{ARABIC-INDIC DIGIT ONE}"),
        pytest.param(call("sleep", "{" * 5000 + "}" * 5000), id="deep"),
        pytest.param(call("print", '"' + "x" * 100_000 + '"'), id="long"),
        pytest.param(call("print", '"' + '\\"' * 40_000 + "x"), id="unclosed"),
    ],
)
def test_anything_else_is_refused(command):
    with pytest.raises(CommandRefused, match="the lab refused"):
        admit(command)


awkward_text = st.text(st.sampled_from("\\\"'\n\r\0 ,{}[]-)é😀a1"), max_size=8)
scalars = st.booleans() | st.integers(-(2**50), 2**50) | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    # slpp writes a closing backslash as it writes a quotation mark, so nobody can tell which was meant.
    scalars | awkward_text.filter(lambda text: not text.endswith("\\")),
    lambda inner: st.dictionaries(st.integers(1, 3) | st.text("xyz_", min_size=1), inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(st.lists(values, min_size=1, max_size=4))
def test_the_action_gets_the_values_that_the_tool_meant(arguments):
    assert received(admit(as_fle_sends(*arguments)).text) == [arguments]


def test_a_backslash_does_not_break_out_of_a_string():
    text = '\\") stolen = true --'
    with pytest.raises(Exception, match="assertion failed"):
        received(as_fle_sends(text))
    assert received(admit(as_fle_sends(text)).text) == [[text]]
    assert received(admit(as_fle_sends("C:\\", 1)).text) == [["C:\\", 1]]


@seeded
@given(st.lists(st.sampled_from(['"', '"a"', "\\", ",", "{", "}", "[", "] = ", "1", "-", "\n", ") x = (", "nil"])))
def test_whatever_is_admitted_makes_at_most_the_one_call(pieces):
    try:
        command = admit(call("print", "".join(pieces)))
    except CommandRefused:
        return
    assert len(received(command.text)) <= 1
    assert command.text.isascii()
    assert command.text.isprintable()
