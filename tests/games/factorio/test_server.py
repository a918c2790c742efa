"""The protocol, as a client with a bare WebSocket meets it, on real seats."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from unittest.mock import ANY

import aiohttp
import pytest

from lab.games.factorio import server
from lab.games.factorio.config import parse_game_config
from lab.games.factorio.episode import Episode
from lab.policy.redaction import Redactor
from lab.replay.schema import Setting

NO_NOOPS = {"timeout": 0, "malformed": 0, "wrong_step": 0, "disconnected": 0, "host_error": 0}


@dataclass
class Table:
    episode: Episode
    http: aiohttp.ClientSession
    result: asyncio.Task

    async def connect(self, slot=0, **options):
        return await self.http.ws_connect(f"/player?slot={slot}&token=token{slot}", **options)

    async def join(self, slot=0):
        """Connect, and return the socket with the welcome and the first observation read."""
        socket = await self.connect(slot)
        assert (await socket.receive_json())["type"] == "welcome"
        assert (await socket.receive_json())["type"] == "observation"
        return socket


@pytest.fixture
async def start(game):
    async with AsyncExitStack() as stack:

        async def start(seats=1, clock="league", **rules):
            players = [{"name": f"P{slot}"} for slot in range(seats)]
            tokens = [f"token{slot}" for slot in range(seats)]
            config = parse_game_config({"players": players, "tokens": tokens, "max_steps": 2} | rules)
            episode = Episode(config, Setting("embedded", clock=clock), Redactor(config.tokens))
            port = await stack.enter_async_context(server.listening(server.game_routes(episode), "127.0.0.1", 0))
            http = await stack.enter_async_context(aiohttp.ClientSession(f"http://127.0.0.1:{port}"))
            playing = asyncio.create_task(episode.play(game.forks, [None] * len(episode.connections), confined=True))
            stack.callback(playing.cancel)
            return Table(episode, http, playing)

        yield start


async def reply(socket, step, code="pass", **extra):
    await socket.send_json({"type": "program", "step": step, "code": code} | extra)
    return await socket.receive_json()


async def test_an_episode_from_welcome_to_done(start):
    table = await start(max_steps=3)
    socket = await table.connect()
    welcome = await socket.receive_json()
    assert (welcome["protocol"], welcome["slot"], welcome["name"]) == ("cogame.factorio.v1", 0, "P0")
    assert set(welcome["task"]) == {"key", "goal_description", "agent_instructions"}
    assert welcome["episode"].pop("starting_inventory")["coal"] == 500
    assert welcome["episode"] == {
        "game_version": "1",
        "variant_task_key": "open_play",
        "max_steps": 3,
        "step_deadline_seconds": 60,
        "program_timeout_seconds": 45,
        "strike_limit": 3,
        "seats": 1,
        "slot": 0,
        "map_bounds": {"x0": -128, "y0": -64, "x1": 128, "y1": 128},
        "fast": True,
        "game_speed": 10,
    }
    assert "place_entity" in welcome["api_docs"]

    first = await socket.receive_json()
    assert (first["step"], first["deadline_seconds"], first["observation"]["last_program"]) == (0, 60, None)
    await socket.send_bytes(b"binary frames are ignored")
    second = await reply(socket, 0, "raise ValueError('no')", unknown_key=1)
    assert second["observation"]["last_program"]["error"] is True
    third = await reply(socket, 1, "")
    assert third["observation"]["last_program"]["error"] is False
    done = await reply(socket, 2, "#" + "\N{ROCKET}" * 65_535)
    assert (await socket.receive()).type is aiohttp.WSMsgType.CLOSE

    assert done == {"type": "done", "result": await table.result}
    assert done["result"].pop("wall_clock_seconds") > 0
    assert done["result"] == {
        "names": ["P0"],
        "scores": [0],
        "production_scores": [0],
        "throughputs": [None],
        "task_key": "open_play",
        "steps_completed": [3],
        "error_steps": [1],
        "noop_steps": [0],
        "dead_seats": [False],
        "noop_causes": [NO_NOOPS],
        "final_ticks": [0],
        "end_reason": "steps_cap",
    }


async def test_refusals(start):
    table = await start()
    for query in ("", "slot=0", "slot=0&token=wrong", "slot=1&token=token0", "slot=x&token=é"):
        assert (await table.http.get(f"/player?{query}")).status == 403
    assert (await table.http.get("/player?slot=0&token=token0")).status == 400
    assert not table.episode.connections[0].ever_connected
    assert (await table.http.get("/healthz")).status == 200
    socket = await table.join()
    with pytest.raises(aiohttp.WSServerHandshakeError, match="409"):
        await table.connect()
    assert (await reply(socket, 0))["step"] == 1


async def test_a_program_resets_the_strikes_and_a_dead_seat_may_wait_for_the_end(start):
    table = await start(seats=2, max_steps=6, strike_limit=2)
    socket, other = await table.join(0), await table.join(1)
    after_noop = await reply(socket, 0, code=None)
    assert (after_noop["step"], after_noop["observation"]["last_program"]) == (1, None)
    await reply(socket, 1)
    await reply(socket, 2, code="x" * 65_537)
    await socket.send_str("{")
    assert (await socket.receive()).type is aiohttp.WSMsgType.CLOSE

    await table.episode.connections[0].vacant.wait()
    socket = await table.connect(0)
    assert (await socket.receive_json())["type"] == "welcome"
    for step in range(6):
        await reply(other, step)
    result = (await socket.receive_json())["result"]
    assert (result["dead_seats"], result["steps_completed"]) == ([True, False], [1, 6])
    assert (result["noop_steps"], result["noop_causes"][0]) == ([3, 0], NO_NOOPS | {"malformed": 3})


async def test_a_frame_past_the_limit_is_malformed(start, monkeypatch):
    monkeypatch.setattr(server, "MAX_FRAME_BYTES", 1000)
    table = await start(max_steps=1)
    socket = await table.join()
    await socket.send_str("x" * 2000)
    assert (await table.result)["noop_causes"] == [NO_NOOPS | {"malformed": 1}]


async def test_a_reply_for_another_step_is_dropped_and_costs_no_strike(start):
    table = await start(max_steps=1, strike_limit=1)
    socket = await table.join()
    await socket.send_json({"type": "program", "step": 5, "code": "print('wrong')"})
    result = (await reply(socket, 0))["result"]
    assert (result["noop_steps"], result["noop_causes"]) == ([0], [NO_NOOPS | {"wrong_step": 1}])


async def test_silence_is_a_timeout_and_absence_is_a_disconnection(start):
    table = await start(seats=2, max_steps=5, step_deadline_seconds=0.05)
    silent, leaving = await table.connect(0), await table.connect(1)
    await leaving.close()
    result = await table.result
    assert (result["dead_seats"], result["noop_steps"]) == ([True, True], [3, 3])
    assert result["noop_causes"][0] == NO_NOOPS | {"timeout": 3}
    assert result["noop_causes"][1]["disconnected"] >= 1
    await silent.close()


async def test_a_reconnect_gets_the_welcome_and_what_is_left_of_the_deadline(start):
    table = await start()
    socket = await table.join()
    shown = await reply(socket, 0, "print('hello')")
    await socket.close()
    await table.episode.connections[0].vacant.wait()
    await asyncio.sleep(0.01)
    socket = await table.connect()
    assert (await socket.receive_json())["type"] == "welcome"
    again = await socket.receive_json()
    assert 0 < again["deadline_seconds"] < 60
    assert (again["step"], again["observation"]) == (1, shown["observation"])
    assert (await reply(socket, 1))["result"]["noop_causes"] == [NO_NOOPS]


async def test_pings_free_the_slot_of_a_client_that_has_gone_deaf(start, monkeypatch):
    monkeypatch.setattr(server, "PING_SECONDS", 0.05)
    table = await start()
    socket = await table.connect(autoping=False)
    assert aiohttp.WSMsgType.PING in [frame.type async for frame in socket]
    await table.episode.connections[0].vacant.wait()


async def test_spectators(start):
    table = await start(max_steps=1)
    spectator = await table.http.ws_connect("/global")
    status = await spectator.receive_json()
    assert status == {
        "type": "status",
        "game_version": "1",
        "players": ["P0"],
        "task": {"key": "open_play", "goal_description": ANY, "agent_instructions": None},
        "max_steps": 1,
        "steps": [0],
        "scores": [0],
        "done": False,
    }
    done = await reply(await table.join(), 0)
    progress = {"type": "progress", "slot": 0, "step": 0, "score": 0}
    assert [frame.json() async for frame in spectator] == [progress, done]
    late = await table.http.ws_connect("/global")
    task = status["task"] | {"goal_description": table.episode.briefing.goal_description}
    assert await late.receive_json() == status | {"task": task, "steps": [1], "done": True, "result": done["result"]}


async def test_spectators_do_not_see_a_token_that_a_policy_says(start):
    table = await start(max_steps=1)
    spectator = await table.http.ws_connect("/global")
    await reply(await table.join(), 0, lab={"source": "llm", "say": "mine is token0"})
    frames = "".join([frame.data async for frame in spectator])
    assert "mine is [redacted]" in frames and "token0" not in frames


async def test_the_budget_counts_simulated_seconds(start):
    table = await start(max_steps=10, wall_clock_budget_seconds=70, clock="paused")
    socket = await table.join()
    await reply(socket, 0, "sleep(400)")  # 40 s at game speed 10
    result = (await reply(socket, 1, "sleep(400)"))["result"]
    assert (result["end_reason"], result["steps_completed"], result["dead_seats"]) == (
        "wall_clock",
        [2],
        [False],
    )


async def test_the_budget_cuts_a_wait_short_without_a_strike(start):
    table = await start(wall_clock_budget_seconds=0.3)
    await table.connect()
    result = await table.result
    assert (result["end_reason"], result["noop_steps"]) == ("wall_clock", [0])


@pytest.mark.parametrize("clock", ["league", "paused"])
async def test_thinking_is_charged_in_whole_seconds(start, clock):
    table = await start(max_steps=1, clock=clock)
    socket = await table.join()
    await asyncio.sleep(1.05)
    await reply(socket, 0)
    [seat] = table.episode.seats
    [step] = seat.steps
    assert step.lab.think_ms >= 1000
    assert step.lab.think_seconds == (step.lab.think_ms // 1000 if clock == "league" else 0)
    assert int(seat.totals.league_seconds) == step.lab.think_seconds


async def test_any_client_may_ask_for_a_wait_but_not_past_the_deadline(start):
    table = await start(max_steps=3)
    socket = await table.join()
    for step, seconds in enumerate([10, 60, -1]):
        await reply(socket, step, wait_seconds=seconds)
    [seat] = table.episode.seats
    assert [(step.lab.think_seconds, step.lab.noop_cause) for step in seat.steps] == [
        (10, None),
        (60, "timeout"),
        (0, "malformed"),
    ]
