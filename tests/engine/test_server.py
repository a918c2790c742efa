"""The console, the clock, and the line between a game's outcome and a gap in the engine."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("command", ["/c", "/sc", "/command", "/silent-command"])
def test_lua_commands_answer_with_what_they_print(engine, command):
    assert engine.command(f"{command} rcon.print(10 / 2) rcon.print(1 / 3) rcon.print('é')") == "5\n0.33333333333333\né"
    assert engine.command(f"{command} local quiet = true") is None


def test_other_text_is_chat_or_unknown(engine):
    assert engine.command("hello") is None
    assert engine.command("/evolution") == 'Unknown command "evolution".'


def test_errors_come_back_as_text_that_names_the_source(engine):
    assert engine.command("/sc error('no')") == """Cannot execute command. Error: [string "error('no')"]:1: no"""
    assert "unexpected symbol" in engine.command("/sc )")
    assert engine.command(f"/sc error('x') --{'é' * 60}").endswith(":1: x")
    assert engine.take_faults() == []


def test_the_clock_stands_while_paused(engine, lua):
    engine.advance(90)
    lua("game.tick_paused = true game.speed = 10")
    engine.advance(90)
    assert (engine.tick, engine.paused, engine.speed, lua("return game.tick")) == (90, True, 10, "90")


def test_what_the_game_refuses_is_no_fault(engine, lua):
    reply = lua("return select(2, pcall(function() surface.create_entity{name = 'nothing', position = {0, 0}} end))")
    assert reply.endswith("]:1: Unknown entity name: nothing")
    assert engine.take_faults() == []


@pytest.mark.parametrize(
    ("source", "feature"),
    [
        ("surface.create_entity{name = 'nuclear-reactor', position = {0, 0}}", "nuclear heat (nuclear-reactor)"),
        ("surface.create_entity{name = 'heat-exchanger', position = {0, 0}}", "nuclear heat (heat-exchanger)"),
        ("surface.create_entity{name = 'small-biter', position = {0, 0}}", "combat (small-biter)"),
        ("surface.create_entity{name = 'beacon', position = {0, 0}}", "the entity beacon"),
        ("surface.create_entity{name = 'character', position = {0, 0}}.walking_state = {}", "fast = false"),
        ("surface.request_path{bounding_box = {{-1e5, 0}, {1e5, 1}}}", "over 16 tiles across"),
        ("surface.always_day = false", "night"),
        ("return surface.get_pollution({0, 0})", "LuaSurface.get_pollution"),
    ],
)
def test_what_the_engine_lacks_is_a_fault_even_if_swallowed(engine, lua, source, feature):
    assert feature in lua(f"return select(2, pcall(function() {source} end))")
    (fault,) = engine.take_faults()
    assert feature in fault
    assert engine.take_faults() == []


def test_tick_handlers_run_on_their_ticks_until_they_are_removed(engine, lua):
    lua("global.seen = {} function note(event) table.insert(global.seen, event.tick) end script.on_nth_tick(50, note)")
    engine.advance(120)
    lua("script.on_nth_tick(50, nil) script.on_event(defines.events.on_tick, note)")
    engine.advance(2)
    lua("script.on_event(defines.events.on_tick, nil)")
    engine.advance(100)
    assert (lua("return global.seen"), engine.tick) == ("{50, 100, 121, 122}", 222)


@pytest.mark.parametrize(
    ("source", "is_fault"),
    [
        ("surface.create_entity{name = 'wooden-chest', position = {127.5, -63.5}}", False),
        ("surface.can_place_entity{name = 'wooden-chest', position = {2000, 0}}", False),
        ("surface.find_entities_filtered{position = {0, 0}, radius = 1000}", False),
        ("surface.create_entity{name = 'simple-entity-with-owner', position = {128.5, 0}}", False),
        ("c = surface.create_entity{name = 'character', position = {0, -70}} c.teleport({0, 0})", False),
        ("surface.create_entity{name = 'stone-furnace', position = {128, 0}}", True),
        ("surface.create_entity{name = 'character', position = {0, 0}}.teleport({0, -70})", True),
    ],
)
def test_using_ground_beyond_the_recorded_map_is_a_fault_and_looking_at_it_is_not(engine, lua, source, is_fault):
    assert lua(f"{source} return 'done'") == "done"
    assert ["beyond the recorded map" in fault for fault in engine.take_faults()] == [True] * is_fault
    assert engine.take_faults() == []


def test_a_command_without_end_is_stopped(engine, lua):
    assert "runs without end" in lua("while true do pcall(function() while true do end end) end")
    assert len(engine.take_faults()) == 1
    assert lua("return 1 + 1") == "2"


@pytest.mark.parametrize("name", ["python", "io", "os", "package", "require", "debug", "load", "dofile", "string.dump"])
def test_lua_is_closed(lua, name):
    assert lua(f"return {name}") == "nil"


def test_python_objects_show_no_attributes(engine, lua):
    assert "does not simulate" in lua("return game.item_prototypes.coal.has_flag.__self__")
    assert lua("return getmetatable(game)") == "LuaGameScript"


def test_pairs_has_one_order(lua):
    keys = "local keys = {} for key in pairs(t) do keys[#keys + 1] = key end return keys"
    table = "{zebra = 1, [2] = 1, ['iron-plate'] = 1, apple = 1, coal = 1, [1] = 1, [7] = 1}"
    assert lua(f"local t = {table} {keys}") == '{1, 2, 7, "coal", "iron-plate", "apple", "zebra"}'
    assert lua(f"""local t = game.json_to_table('{{"z": 1, "coal": 2, "a": 3}}') t.new = 4 {keys}""") == (
        '{"z", "coal", "a", "new"}'
    )


def test_json_keeps_its_order_there_and_back(lua):
    text = '{"z":[1,2.5,{"b":true,"a":"x"}],"coal":{}}'
    assert lua(f"return game.table_to_json(game.json_to_table('{text}'))") == text
    assert lua("return game.json_to_table('{')") == "nil"


def test_two_processes_give_the_same_order():
    source = "/sc local t = {} for i = 1, 99 do t['k' .. i * 7 % 100] = i end for k in pairs(t) do rcon.print(k) end"
    script = f"from lab.engine import Engine; print(Engine().command({source!r}))"
    first, second = (subprocess.run([sys.executable, "-c", script], capture_output=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout
    assert len(first.stdout.split()) == 99
