"""However a match ends, none of its processes is left."""

import asyncio
import json
import sys
from contextlib import suppress

import psutil
import pytest

from tournament.errors import HostFault

# Ignores signals, starts a child, and on Linux another that leaves the process group. Then it thinks.
STUBBORN = """
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    leaving = (False, sys.platform == "linux")
    children = [subprocess.Popen(sleeper, start_new_session=leaves) for leaves in leaving]
    with open("pids.part", "w") as file:
        print(os.getpid(), os.getppid(), *(child.pid for child in children), file=file)
    os.rename("pids.part", "pids")
    time.sleep(600)
"""
DEAF = "for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP): signal.signal(number, signal.SIG_IGN)"


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def stubborn_processes(folder):
    await until((folder / "pids").exists)
    return [psutil.Process(int(pid)) for pid in (folder / "pids").read_text().split()]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_cancelling(play, policy, tmp_path):
    match = asyncio.create_task(play(policy(STUBBORN, top=DEAF)))
    processes = await stubborn_processes(tmp_path)
    match.cancel()
    with pytest.raises(asyncio.CancelledError):
        await match
    await until(lambda: not any(map(alive, processes)))


async def test_killing_the_runner(policy, tmp_path):
    command = [sys.executable, "-m", "lab", "match", str(policy(STUBBORN, top=DEAF)), "--out", "out"]
    runner = await asyncio.create_subprocess_exec(*command, cwd=tmp_path)
    try:
        processes = await stubborn_processes(tmp_path) + psutil.Process(runner.pid).children(recursive=True)
    finally:
        runner.kill()
        await runner.wait()
    await until(lambda: not any(map(alive, processes)))


async def test_a_lost_world_is_a_fault_and_no_score(game, play, tmp_path):
    def seat_processes():
        return set(psutil.Process(game.forks.pid).children())

    def kill_the_seats(event):
        for process in seat_processes() - others:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    others = seat_processes()
    with pytest.raises(HostFault, match="seat 0 lost its world at step 1"):
        await play("idle", max_steps=5, emit=kill_the_seats)
    result = json.loads((tmp_path / "match-0" / "replay.json").read_text())["result"]
    assert (result["end_reason"], result["noop_causes"][0]["host_error"]) == ("sim_fault", 1)


@pytest.mark.parametrize("name", ["replay.json", "seat-0.telemetry.zip"])
async def test_a_file_that_cannot_be_written_is_a_fault(play, tmp_path, name):
    with pytest.raises(HostFault, match=name):
        await play("idle", emit=lambda event: (tmp_path / "match-0" / name).mkdir(exist_ok=True))
