"""The runtime contract."""

import asyncio
import json
import re

import aiohttp
import pytest
from aiohttp import web

from lab.games.factorio.server import listening
from lab.views.serve import serve
from players.client import FunctionPolicy, play_episode
from tournament.errors import LabError

CONFIG = {"players": [{"name": "a"}], "tokens": ["t0"], "max_steps": 1}


@pytest.fixture
def start(capsys):
    """Start serving on a free port, and return the task and the address."""

    async def start(**variables):
        task = asyncio.create_task(serve({"COGAME_PORT": "0"} | variables))
        while not (found := re.search(r"http://(127\.0\.0\.1:\d+)", capsys.readouterr().err)):
            assert not task.done(), task.exception()
            await asyncio.sleep(0.01)
        return task, found[1]

    return start


async def test_an_episode_over_http_and_then_its_replay(start, tmp_path):
    stored = {"config": json.dumps(CONFIG).encode()}

    async def store(request):
        if request.method == "PUT":
            stored[request.match_info["name"]] = await request.read()
        return web.Response(body=stored[request.match_info["name"]])

    async with listening([web.route("*", "/{name}", store)], "127.0.0.1", 0) as port:
        names = {
            "CONFIG": "config",
            "RESULTS": "results",
            "SAVE_REPLAY": "replay",
            "PLAYER_FAILURE": "failure",
        }
        uris = {f"COGAME_{key}_URI": f"http://127.0.0.1:{port}/{name}" for key, name in names.items()}
        task, address = await start(**uris)
        result = await play_episode(FunctionPolicy(lambda *_: "print(1)"), f"ws://{address}/player?slot=0&token=t0")
        await task
        assert list(stored) == ["config", "replay", "results"]
        assert json.loads(stored["results"]) == result

        task, address = await start(COGAME_LOAD_REPLAY_URI=uris["COGAME_SAVE_REPLAY_URI"])
        async with aiohttp.ClientSession(f"http://{address}", raise_for_status=True) as http:
            assert await (await http.get("/replay-data")).json() == json.loads(stored["replay"])
            assert "<canvas" in await (await http.get("/client/replay/")).text()
            header = await (await http.ws_connect("/replay")).receive_json()
            stored_keys = {key: json.loads(stored["replay"])[key] for key in ("format", "version", "names", "task")}
            assert header == {"type": "replay_header", **stored_keys, "result": result}
        task.cancel()
        await asyncio.wait([task])


async def test_an_absent_player_is_reported_and_an_unwritable_file_loses_nothing_else(tmp_path):
    config = CONFIG | {"player_connect_timeout_seconds": 0, "step_deadline_seconds": 0.01}
    (tmp_path / "a config.json").write_text(json.dumps(config), encoding="utf-8-sig")
    variables = {
        "COGAME_PORT": "0",
        "COGAME_CONFIG_URI": (tmp_path / "a config.json").as_uri(),
        "COGAME_SAVE_REPLAY_URI": (tmp_path / "a config.json" / "replay.json").as_uri(),
        "COGAME_RESULTS_URI": (tmp_path / "out" / "results.json").as_uri(),
        "COGAME_PLAYER_FAILURE_URI": str(tmp_path / "failure.json"),
    }
    with pytest.raises(LabError, match="COGAME_SAVE_REPLAY_URI: cannot be written") as raised:
        await serve(variables)
    assert raised.value.exit_code == 1
    assert json.loads((tmp_path / "failure.json").read_text())["failed_policy_index"] == 0
    assert json.loads((tmp_path / "out" / "results.json").read_text())["noop_causes"][0]["disconnected"] == 1


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("", {"COGAME_CONFIG_URI": ""}, "COGAME_CONFIG_URI: is not set"),
        ("", {"COGAME_CONFIG_URI": "missing.json"}, "cannot be read"),
        ("", {"COGAME_CONFIG_URI": "ftp://x"}, "must start with file://"),
        ("{", {}, "is not valid JSON"),
        ("[]", {}, "must hold a JSON object"),
        (json.dumps(CONFIG | {"steps": 1}), {}, "unknown key 'steps'"),
        (json.dumps(CONFIG), {"COGAME_PORT": "http"}, "COGAME_PORT: must be a whole number"),
        (json.dumps(CONFIG), {"COGAME_FACTORIO_SERVERS": "localhost"}, "SERVERS: 'localhost' is no HOST:PORT"),
        ("{}", {"COGAME_LOAD_REPLAY_URI": "given.json"}, "is not a replay of Factorio"),
        ('{"format": "cogame-factorio-replay", "version": 1}', {"COGAME_LOAD_REPLAY_URI": "given.json"}, "damaged"),
    ],
)
async def test_bad_settings_are_exit_2(tmp_path, monkeypatch, text, variables, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given.json").write_text(text)
    with pytest.raises(LabError, match=message) as raised:
        await serve({"COGAME_CONFIG_URI": "given.json", "COGAME_PORT": "0"} | variables)
    assert raised.value.exit_code == 2


async def test_a_port_in_use_is_exit_2(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(CONFIG))
    async with listening([], "127.0.0.1", 0) as port:
        variables = {"COGAME_CONFIG_URI": str(tmp_path / "c.json"), "COGAME_PORT": str(port)}
        with pytest.raises(LabError, match="cannot listen"):
            await serve(variables)
