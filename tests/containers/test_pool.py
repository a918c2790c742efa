"""A run's own pool and the persistent one, on a real engine."""

import asyncio
import json
import os
import signal
import sys

import psutil
import pytest
from factorio_rcon import RCONClient

from lab.containers import persistent_pool
from lab.containers.factorio import capacity
from lab.games.factorio.worlds import Worlds
from lab.views.cli.servers import servers as lab_servers
from tournament.errors import HostFault, LabError

# Takes a server, leaves its mark on the world, and never gives it back.
HOLDER = """
import asyncio, sys
from factorio_rcon import RCONClient
from lab.games.factorio.worlds import Worlds
async def hold():
    async with Worlds().seats(sys.argv[1], 1) as (server,):
        RCONClient(server.host, server.port, server.password).send_command("/sc mark = 1")
        print("held", flush=True)
        await asyncio.sleep(600)
asyncio.run(hold())
"""


def lua(server, source):
    client = RCONClient(server.host, server.port, server.password)
    try:
        return client.send_command(f"/sc {source}")
    finally:
        client.close()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.fixture
async def holder(standin):
    processes = []

    async def start():
        command = [sys.executable, "-c", HOLDER, standin.world]
        processes.append(await asyncio.create_subprocess_exec(*command, stdout=-1, start_new_session=True))
        assert await processes[-1].stdout.readline() == b"held\n"
        return processes[-1]

    yield start
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.wait()


@pytest.mark.parametrize(("cores", "gib", "servers"), [(4, 64, 4), (16, 6, 4), (2, 1, 1)])
def test_capacity_follows_cores_and_memory(cores, gib, servers):
    assert capacity({"NCPU": cores, "MemTotal": gib * 2**30}) == servers


async def test_matches_queue_for_new_worlds_and_nothing_is_left(standin):
    worlds, playing, volumes = Worlds(), [], set()
    (await worlds.docker()).info["NCPU"] = 1

    async def match():
        async with worlds.seats(standin.world, 1) as (server,):
            playing.append(server)
            assert playing == [server] and lua(server, "rcon.print(tostring(mark)) mark = 1") == "nil"
            (container,) = standin.servers()
            volumes.update(mount["Name"] for mount in container["Mounts"] if mount["Type"] == "volume")
            await asyncio.sleep(0.2)
            playing.remove(server)

    try:
        await asyncio.gather(match(), match())
    finally:
        await worlds.close()
    assert standin.containers() == []
    assert volumes and not volumes & {volume["Name"] for volume in standin.api.volumes()["Volumes"] or []}


async def test_a_server_that_cannot_start_is_a_fault_in_mid_run_and_exit_2_before(standin, worlds, tmp_path):
    async with worlds.seats(standin.world, 1) as (server,):
        next(tmp_path.glob("state/fle-*/config/map-settings.json")).write_text("{")
        standin.remove_containers()
    with pytest.raises(HostFault, match=r"(?s)exited with code 1.*JSONDecodeError") as raised:
        async with worlds.seats(standin.world, 1):
            pass
    assert server.password not in str(raised.value)

    later = Worlds()
    with pytest.raises(LabError, match="Check that the image holds Factorio") as raised:
        await later.prepare(standin.world, 1)
    await later.close()
    assert raised.value.exit_code == 2


async def test_a_killed_run_takes_its_pool_along_and_no_other_container(standin, holder):
    bystander = standin.api.create_container(standin.image)["Id"]
    run = await holder()
    assert len(standin.servers()) == 1
    os.killpg(run.pid, signal.SIGKILL)
    await run.wait()
    await until(lambda: [container["Id"] for container in standin.containers()] == [bystander])


async def test_a_pool_that_lost_its_reaper_too_is_removed_by_the_next_run(standin, holder):
    run = await holder()
    (reaper,) = psutil.Process(run.pid).children()
    reaper.kill(), run.kill()
    await run.wait()
    assert len(standin.servers()) == 1
    worlds = Worlds()
    await worlds.docker()
    await worlds.close()
    assert standin.containers() == []


async def test_the_persistent_pool_from_up_to_down(standin, holder, capsys):
    async def lab(*arguments):
        capsys.readouterr()
        command, bound, _ = lab_servers.parse_args(arguments)
        await asyncio.to_thread(command, *bound.args, **bound.kwargs)
        return capsys.readouterr().out

    await persistent_pool.up(1, standin.image, print)
    password = persistent_pool.folder() / "password"
    assert password.stat().st_mode & 0o077 == 0 == persistent_pool.folder().stat().st_mode & 0o077
    log = await lab("logs")
    assert "--rcon-password [redacted]" in log and password.read_text().strip() not in log
    with pytest.raises(LabError, match="already runs"):
        await persistent_pool.up(1, "another", print)

    run = await holder()
    assert [(row["number"], row["in_use"]) for row in json.loads(await lab("ls", "--json"))] == [(1, True)]
    with pytest.raises(LabError, match="A run is playing"):
        await lab("down")

    worlds = Worlds()
    async with worlds.seats(standin.world, 1, lambda waiting: run.kill()) as (server,):
        assert lua(server, "rcon.print(tostring(mark))") == "nil"
    await worlds.close()
    await run.wait()
    assert len(standin.containers()) == 1 and "running" in await lab("ls")

    await lab("down")
    assert standin.containers() == [] and not password.exists()
