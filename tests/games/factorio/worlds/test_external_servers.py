"""Servers that already run, here `lab engine`s."""

import asyncio
import json
import socket
import sys

import pytest

from lab.games.factorio.game import Factorio
from lab.games.factorio.worlds import Worlds, settle_world
from lab.views.serve import serve
from tournament.config.model import Config, Player
from tournament.errors import HostFault, LabError

HOLDER = """
import asyncio, sys
from lab.games.factorio.worlds import Worlds
async def hold():
    async with Worlds().seats(sys.argv[1], 1):
        print("held", flush=True)
        await asyncio.sleep(600)
asyncio.run(hold())
"""


@pytest.mark.parametrize(
    ("typed", "settled"),
    [
        (" Embedded ", "embedded"),
        ("DOCKER", "docker"),
        ("docker:factoriotools/factorio:1.1.110", "docker"),
        ("Docker:localhost:5000/mine:RC1", "docker:localhost:5000/mine:RC1"),
        ("docker:27000", "docker:27000"),
        ("B:27001, a:27000,a:27000,", "a:27000,b:27001"),
    ],
)
def test_a_world_has_one_spelling(typed, settled):
    assert settle_world(typed) == settled == settle_world(settled)


def test_the_variable_is_the_default_world_and_is_never_silently_ignored(monkeypatch):
    monkeypatch.setenv("COGAME_FACTORIO_SERVERS", "b:2,a:1")
    config = Config(players=[Player(name="p", baseline="idle")], rules={"fast": False})
    assert Factorio().resolve(config).world == "a:1,b:2"
    assert Factorio().notices(Factorio().resolve(config)) == []

    [notice] = Factorio().notices(Factorio().resolve(config.model_copy(update={"world": "docker"})))
    assert notice.startswith("COGAME_FACTORIO_SERVERS is set but not used")


async def test_servers_that_cannot_be_played_on_are_exit_2(engines, monkeypatch):
    async def refusal(world, seats=1):
        with pytest.raises(LabError) as raised:
            await Worlds().prepare(world, seats)
        assert raised.value.exit_code == 2
        return str(raised.value)

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "does not answer on RCON" in await refusal(f"127.0.0.1:{deaf.getsockname()[1]}")
    (address,) = engines(1, "--password", "another")
    assert "Put the right one in LAB_RCON_PASSWORD" in await refusal(address)
    monkeypatch.setenv("LAB_RCON_PASSWORD", "another")
    assert "2 seats have only 1" in await refusal(f"{address},{address.replace('127.0.0.1', 'localhost')}", seats=2)


async def test_a_server_in_use_by_another_process_is_waited_for_until_that_dies(engines):
    (address,) = engines(1)
    alias = address.replace("127.0.0.1", "localhost")
    holder = await asyncio.create_subprocess_exec(sys.executable, "-c", HOLDER, alias, stdout=asyncio.subprocess.PIPE)
    notes = []
    try:
        assert await holder.stdout.readline() == b"held\n"
        async with Worlds().seats(address, 1, lambda note: (notes.append(note), holder.kill())) as (server,):
            assert notes == ["Waiting for servers that another run is playing on."]
            assert str(server) == address
    finally:
        if not notes:
            holder.kill()
        await holder.wait()


async def test_seats_never_share_and_a_dead_server_is_passed_over(engines):
    servers = engines(3)
    world, worlds, taken, seen = ",".join(servers), Worlds(), set(), set()

    async def match(seats):
        async with worlds.seats(world, seats) as lent:
            names = set(map(str, lent))
            assert len(names) == seats and not names & taken
            taken.update(names), seen.update(names)
            await asyncio.sleep(0.05)
            taken.difference_update(names)

    await asyncio.gather(*map(match, [2, 1, 2, 3, 1]))
    assert seen == set(servers)

    dead = next(iter(servers))
    servers[dead].kill(), servers[dead].wait()
    seen.clear()
    await match(2)
    assert dead not in seen
    with pytest.raises(HostFault, match=f"too few servers are left for 3 seats; {dead} does not answer"):
        await match(3)


async def test_lab_serve_plays_on_the_servers_of_the_variable(engines, tmp_path):
    (address,) = engines(1)
    config = {"players": [{"name": "a"}], "tokens": ["t"], "max_steps": 1}
    (tmp_path / "c.json").write_text(
        json.dumps(config | {"player_connect_timeout_seconds": 0, "step_deadline_seconds": 0.01})
    )
    uris = {"COGAME_CONFIG_URI": str(tmp_path / "c.json"), "COGAME_SAVE_REPLAY_URI": str(tmp_path / "r.json")}
    await serve(uris | {"COGAME_PORT": "0", "COGAME_FACTORIO_SERVERS": address})
    assert json.loads((tmp_path / "r.json").read_text())["lab"]["world"] == address
