"""Policies as images, and whole tournaments on containers."""

import asyncio
import json
import sys
import zipfile

import psutil
import pytest

from lab.containers.daemon import remove
from lab.games.factorio.game import Factorio
from lab.policy import startup_timeout
from tests.containers.standin import PYTHON
from tournament.config.model import Player
from tournament.errors import ConfigError, HostFault

POLICY = """
import os
from players.client import FunctionPolicy, main_for
def program(step, observation):
    print("style", os.environ.get("STYLE"), "outside", os.environ.get("OUTSIDE"), os.environ["MY_API_KEY"])
    return "move_to(nearest(Resource.Coal))\\nharvest_resource(nearest(Resource.Coal), 5)\\nsleep(30)"
main_for(lambda: FunctionPolicy(program))
"""

# Mines 15 coal in all. On its first try it waits in mid-game for the test to strike.
MINER = """
import os, pathlib, time
from players.client import FunctionPolicy, main_for
def program(step, observation):
    while step == 1 and not os.path.exists("removed"):
        pathlib.Path("waiting").touch()
        time.sleep(0.05)
    return "move_to(nearest(Resource.Coal))\\nharvest_resource(nearest(Resource.Coal), 5)"
main_for(lambda: FunctionPolicy(program))
"""


def image(standin, source, **fields):
    return {"image": standin.image, "command": [PYTHON, "-c", source], **fields}


def listeners():
    return {each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN}


async def test_an_image_has_its_own_command_variables_and_limits(standin, play, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "leaked")
    limits, listening, earlier = [], set(), listeners()

    def look(event):
        limits.extend(standin.api.inspect_container(each)["HostConfig"] for each in standin.containers())
        listening.update(address.ip for address in listeners() - earlier)

    variables = {"STYLE": "fast", "MY_API_KEY": "sk-0123456789abcdef"}
    player = image(standin, POLICY, env=variables, cpus=0.9, memory_mb=300)
    played = await play(player, "idle", emit=look)

    assert played.failures == [] and played.results["scores"][0] > 0
    assert "style fast outside None [redacted]" in (played.folder / "seat-0.log").read_text()
    with zipfile.ZipFile(played.folder / "seat-0.telemetry.zip") as telemetry:
        assert json.loads(telemetry.read("summary.json"))["steps_answered"] == 2
    assert (limits[0]["NanoCpus"], limits[0]["Memory"], limits[0]["CapDrop"]) == (900_000_000, 300 * 2**20, ["ALL"])
    bridge = {each.address for each in psutil.net_if_addrs()["docker0"]}
    assert listening & bridge and listening <= {"127.0.0.1", *bridge}


@pytest.mark.parametrize(
    ("fields", "message", "last_words"),
    [
        ({"command": [PYTHON, "-c", "import nothing"]}, "exited with code 1", "No module named 'nothing'"),
        ({"command": ["/no/such/program"]}, "exited with code 127", "cannot start the image"),
        ({"command": [PYTHON, "-c", "b'x' * 2**28"], "memory_mb": 64}, "exited with code 137", "memory_mb"),
    ],
)
async def test_an_image_that_fails_costs_one_message(standin, play, fields, message, last_words):
    (failure,) = (await play({"image": standin.image, **fields})).failures
    assert failure.fatal and message in failure.message and last_words in failure.traceback


async def test_an_image_that_hangs_before_connecting(standin, play, monkeypatch):
    monkeypatch.setattr(startup_timeout, "TIMEOUT_SECONDS", 1)
    (failure,) = (await play(image(standin, "import time; time.sleep(600)"))).failures
    assert "had not connected" in failure.message


async def test_removing_a_policys_container_is_a_fault_and_no_score(standin, play):
    with pytest.raises(HostFault, match="container was removed"):
        await play({"image": standin.image}, max_steps=20, emit=lambda event: standin.remove_containers())


def test_an_images_version_is_its_content_and_it_is_never_pulled(standin):
    def version(**fields):
        return Factorio().fingerprint(Player(name="p", **fields))

    by_id = standin.api.inspect_image(standin.image)["Id"]
    assert version(image=standin.image) == version(image=by_id) != version(image=by_id, command=["x"])
    with pytest.raises(ConfigError, match=r"does not have the image absent:1\. Build it"):
        version(image="absent:1")


async def test_a_tournament_survives_losing_a_server_and_leaves_nothing(standin, tmp_path):
    (tmp_path / "t.toml").write_text(f"""
        rules = {{ max_steps = 3, game_speed = 60 }}
        [[players]]
        name = "boxed"
        image = "{standin.image}"
        [[players]]
        name = "miner"
        file = "miner.py"
    """)
    (tmp_path / "miner.py").write_text(MINER)
    command = [sys.executable, "-m", "lab", "run", "t.toml", "--world", standin.world, "--out", "run"]
    run = await asyncio.create_subprocess_exec(*command, cwd=tmp_path, stdout=-1, stderr=-1)
    try:
        async with asyncio.timeout(120):
            while not (tmp_path / "waiting").exists():
                assert run.returncode is None, await run.stderr.read()
                await asyncio.sleep(0.05)
            assert len(standin.servers()) == 2
            for server in standin.servers():
                assert {port.get("IP") for port in server["Ports"]} == {"127.0.0.1"}
                remove(standin.api, server["Id"])
            (tmp_path / "removed").touch()
            _, messages = await run.communicate()
    finally:
        if run.returncode is None:
            run.kill()

    assert run.returncode == 0 and messages.count(b"lost its world") == 1, messages
    (folder,) = (tmp_path / "run/matches").iterdir()
    results = json.loads((folder / "results.json").read_text())
    assert dict(zip(results["names"], results["scores"], strict=True)) == {"boxed": 0, "miner": 45}
    assert (results["steps_completed"], results["end_reason"]) == ([3, 3], "steps_cap")
    assert json.loads((folder / "replay.json").read_text())["lab"]["world"] == standin.world
    assert standin.containers() == []
