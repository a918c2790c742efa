"""The harness against scripted servers, which can misbehave in ways that the real one does not."""

import asyncio
import io
import json
import os
import signal
import sys
import threading
import time
import zipfile

import pytest
from aiohttp import WSMsgType, web

from players import client
from players._harness import connection, session
from players.client import FunctionPolicy, PlayerError, Policy, Telemetry, play_episode, run_policy_main

WELCOME = {
    "type": "welcome",
    "protocol": "cogame.factorio.v1",
    "slot": 0,
    "step_deadline_seconds": 1000,
    "api_docs": "long",
}
RESULT = {"scores": [7.0]}
DONE = {"type": "done", "result": RESULT}


def observation(step, deadline=60, **fields):
    return {"type": "observation", "step": step, "deadline_seconds": deadline, "observation": fields}


def episode(replies, *observations, done=True):
    async def script(socket):
        await socket.send_json(WELCOME)
        for message in observations:
            await socket.send_json(message)
            replies.append(await socket.receive_json())
        if done:
            await socket.send_json(DONE)

    return script


class Recorder(Policy):
    def __init__(self):
        self.calls, self.threads = [], set()

    def note(self, call):
        self.calls.append(call)
        self.threads.add(threading.current_thread())

    def on_welcome(self, welcome):
        self.note("welcome")

    def program(self, step, observation):
        self.note(step)
        return f"print({step})"

    def on_done(self, result):
        self.note(result)


async def test_plays_an_episode_on_one_worker_thread(serve):
    replies, policy = [], Recorder()
    assert await play_episode(policy, await serve(episode(replies, observation(0), observation(1)))) == RESULT
    assert replies == [{"type": "program", "step": n, "code": f"print({n})"} for n in (0, 1)]
    assert policy.calls == ["welcome", 0, 1, RESULT]
    assert len(policy.threads) == 1 and threading.current_thread() not in policy.threads


@pytest.mark.parametrize(
    ("program", "logged"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: None, "returned NoneType"),
        (lambda *_: "#" * 65_537, "the limit is 65,536"),
    ],
)
async def test_a_failing_program_plays_pass(serve, capsys, program, logged):
    replies = []
    await play_episode(FunctionPolicy(program), await serve(episode(replies, observation(0))))
    assert replies == [{"type": "program", "step": 0, "code": "pass", "fallback": True}]
    assert logged in capsys.readouterr().err


async def test_failing_hooks_do_not_end_the_episode(serve, capsys):
    policy, replies = Recorder(), []
    policy.on_welcome = policy.on_done = lambda message: message["missing"]
    assert await play_episode(policy, await serve(episode(replies, observation(0)))) == RESULT
    assert replies[0]["code"] == "print(0)"
    assert capsys.readouterr().err.count("raised KeyError") == 2


async def test_an_overrun_plays_pass_says_where_and_frees_the_next_step(serve, capsys, monkeypatch):
    monkeypatch.setattr(session, "LEAST_THINK_SECONDS", 0.3)
    release, replies = threading.Event(), []

    def stuck_at_first(step, observation):
        if step == 0:
            release.wait()
        return "sleep(1)"

    url = await serve(episode(replies, observation(0, deadline=1), observation(1)))
    await play_episode(FunctionPolicy(stuck_at_first), url)
    release.set()
    assert [reply["code"] for reply in replies] == ["pass", "sleep(1)"]
    assert "in stuck_at_first" in capsys.readouterr().err


async def test_answers_pings_while_thinking_and_takes_huge_observations(serve):
    ponged, replies = threading.Event(), []

    async def script(socket):
        await socket.send_json(observation(0, raw_text="x" * 5 * 2**20))
        await socket.ping()
        if (await socket.receive()).type is WSMsgType.PONG:
            ponged.set()
        replies.append(await socket.receive_json())
        await socket.send_json(DONE)

    policy = FunctionPolicy(lambda step, seen: f"{ponged.wait(30)} {len(seen['raw_text'])}")
    await play_episode(policy, await serve(script, autoping=False))
    assert replies[0]["code"] == f"True {5 * 2**20}"


async def test_ignores_frames_that_it_does_not_know(serve):
    async def script(socket):
        await socket.send_bytes(b"\0")
        for text in ("not json", "[]", '{"type": "news"}', '{"type": "observation"}', json.dumps(DONE)):
            await socket.send_str(text)

    assert await play_episode(Recorder(), await serve(script)) == RESULT


async def test_reconnects_past_a_busy_slot_without_asking_for_a_step_twice(serve):
    replies, policy = [], Recorder()
    dropped = episode([], observation(0), done=False)
    url = await serve(dropped, 409, 409, episode(replies, observation(0), observation(1)))
    assert await play_episode(policy, url) == RESULT
    assert [reply["step"] for reply in replies] == [0, 1]
    assert policy.calls == ["welcome", 0, "welcome", 1, RESULT]


async def test_leaves_quietly_when_the_server_goes_away_in_mid_game(serve, monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS_MID_GAME", 0.1)
    assert await play_episode(Recorder(), await serve(episode([], observation(0), done=False))) == {}


@pytest.mark.parametrize(("status", "message"), [(403, "refused the slot or token"), (503, "giving up")])
async def test_set_up_errors_are_fatal_and_never_quote_the_token(serve, monkeypatch, status, message):
    monkeypatch.setattr(connection, "RETRY_SECONDS_AT_START", 0.1)
    with pytest.raises(PlayerError, match=message) as raised:
        await play_episode(Recorder(), await serve(status))
    assert "a-secret-token" not in str(raised.value)


async def test_a_refused_token_after_play_has_begun_means_that_the_episode_is_over(serve):
    assert await play_episode(Recorder(), await serve(episode([], observation(0), done=False), 403)) == {}


async def test_attempts_can_be_counted_and_each_new_step_restores_them(serve):
    retries = {"max_connect_attempts": 3, "reconnect_delay_seconds": 0}
    with pytest.raises(PlayerError, match="after 3 attempts"):
        await play_episode(Recorder(), await serve(409, 409, 409, episode([])), **retries)
    drops = [each for step in range(3) for each in (episode([], observation(step), done=False), 409)]
    assert await play_episode(Recorder(), await serve(409, 409, *drops, episode([])), **retries) == RESULT


@pytest.mark.parametrize(("deadline", "left"), [(500, 400), (None, 900)])
async def test_the_margin_comes_off_the_deadline_of_the_step_or_else_of_the_welcome(serve, deadline, left):
    replies, policy = [], FunctionPolicy(lambda *_: str(policy.seconds_left()))
    url = await serve(episode(replies, observation(0, deadline)))
    await play_episode(policy, url, deadline_margin_seconds=100)
    assert left - 60 < float(replies[0]["code"]) <= left


async def test_a_malformed_observation_or_result_counts_as_empty(serve):
    replies = []

    async def script(socket):
        await episode(replies, observation(0) | {"observation": None}, done=False)(socket)
        await socket.send_json({"type": "done"})

    assert await play_episode(FunctionPolicy(lambda _, seen: repr(seen)), await serve(script)) == {}
    assert replies[0]["code"] == "{}"


async def test_a_url_that_is_none_is_fatal():
    with pytest.raises(PlayerError, match="must look like"):
        await play_episode(Recorder(), "not a url")


@pytest.mark.parametrize("scheme", ["file", "http"])
async def test_telemetry(serve, tmp_path, monkeypatch, scheme):
    path = tmp_path / "a folder" / "telemetry.zip"
    uploads = []

    async def upload(request):
        uploads.append(await request.read())
        return web.Response()

    second = observation(1, score=3.0, last_program={"code": "a", "output": "oops", "error": True})
    url = await serve(episode([], observation(0), second), routes=[web.put("/player", upload)])
    destination = path.as_uri() if scheme == "file" else url.replace("ws", "http", 1)
    monkeypatch.setenv("COWORLD_PLAYER_ARTIFACT_UPLOAD_URL", destination)
    await play_episode(FunctionPolicy(lambda step, _: ["a"][step]), url)

    archive = zipfile.ZipFile(path if scheme == "file" else io.BytesIO(uploads[0]))
    events = [json.loads(line) for line in archive.read("events.jsonl").splitlines()]
    assert all(event.pop("wall_ms") >= 0 for event in events)
    assert events == [
        {"step": 0, "code": "a", "output": "oops", "error": True, "score": 3.0, "harness_noop": False},
        {"step": 1, "code": "pass", "output": None, "error": None, "score": None, "harness_noop": True},
    ]
    assert json.loads(archive.read("summary.json"))["result"] == RESULT
    assert json.loads(archive.read("meta.json"))["slot"] == 0


async def test_a_policy_may_bring_its_own_telemetry_and_add_to_it(serve, tmp_path):
    telemetry = Telemetry((tmp_path / "own.zip").as_uri(), "my.module")
    telemetry.meta["folder"] = tmp_path
    url = await serve(episode([], observation(0), observation(1, score=3.0)))
    await play_episode(Recorder(), url, telemetry=telemetry)
    assert telemetry.uploaded and not await telemetry.upload()
    with zipfile.ZipFile(tmp_path / "own.zip") as archive:
        meta, summary = (json.loads(archive.read(name)) for name in ("meta.json", "summary.json"))
    assert (meta["policy_module"], meta["policy"], meta["folder"]) == ("my.module", "Recorder", str(tmp_path))
    assert (summary["final_score"], summary["connections"]) == (3.0, 1)


async def test_telemetry_that_cannot_be_stored_costs_no_episode(serve, tmp_path, capsys):
    telemetry = Telemetry(tmp_path.as_uri(), "my.module")
    assert await play_episode(Recorder(), await serve(episode([], observation(0))), telemetry=telemetry) == RESULT
    assert not (telemetry.enabled or telemetry.uploaded)
    assert "could not store telemetry" in capsys.readouterr().err


def test_the_url_comes_from_the_first_variable_that_is_set(monkeypatch):
    monkeypatch.setenv("COGAMES_ENGINE_WS_URL", "ws://older")
    monkeypatch.setenv("COWORLD_PLAYER_WS_URL", "")
    assert client.ws_url_from_env() == "ws://older"
    monkeypatch.setenv("COWORLD_PLAYER_WS_URL", "ws://newer")
    assert client.ws_url_from_env() == "ws://newer"


async def start_idle_player(**variables):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_WS_URL")}
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "players.idle_player", env=environment | variables
    )


async def test_exits_0_on_done_with_the_older_variable(serve):
    process = await start_idle_player(COGAMES_ENGINE_WS_URL=await serve(episode([], observation(0))))
    assert await process.wait() == 0


async def test_exits_1_without_a_url():
    assert await (await start_idle_player()).wait() == 1


async def test_exits_130_on_sigint(serve):
    async def interrupt(socket):
        await episode([], observation(0), done=False)(socket)
        process.send_signal(signal.SIGINT)
        await socket.receive()

    process = await start_idle_player(COWORLD_PLAYER_WS_URL=await serve(interrupt))
    assert await process.wait() == 130


def test_an_instance_in_place_of_its_class_is_explained(capsys):
    assert run_policy_main(FunctionPolicy(lambda *_: "pass")) == 1
    assert "main_for(FunctionPolicy)" in capsys.readouterr().err


@pytest.mark.parametrize("extras", [{}, {"lab": {"simulates_waits": True}}])
async def test_a_wait_is_real_unless_the_server_offers_to_simulate_it(serve, extras):
    replies, inner = [], Recorder()

    def program(step, observation):
        began = time.monotonic()
        inner.wait(0.2 if not extras else 50)  # a policy inside another waits in the same step
        return f"# {time.monotonic() - began}"

    async def script(socket):
        await socket.send_json(WELCOME | extras)
        await socket.send_json(observation(0))
        replies.append(await socket.receive_json())
        await socket.send_json(DONE)

    await play_episode(FunctionPolicy(program), await serve(script))
    assert replies[0].get("wait_seconds") == (50 if extras else None)
    assert extras or float(replies[0]["code"][2:]) >= 0.2
    assert inner.wait(50) == 0  # outside a step
