"""The fork server and its children: how they start, what they can see, and that they all end."""

import asyncio
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from lab.seat import ForkServer, SeatLost, SeatSpec

# A lab in miniature, whose seat runs the program given as its argument.
LAB = """
import asyncio, sys
from lab.seat import ForkServer, SeatSpec

async def main():
    spec = SeatSpec(program_timeout_seconds=600, confined=False)
    async with ForkServer() as forks, await forks.open_seat(spec) as seat:
        await seat.run(sys.argv[1])

try:
    asyncio.run(main())
except KeyboardInterrupt:
    sys.exit(130)
"""


def spin_after_touching(path):
    return f"open({str(path)!r}, 'w').close()\nx = sum(range(10**15))"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def all_ended(processes):
    try:
        return all(not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in processes)
    except psutil.NoSuchProcess:
        return False


async def seat_and_processes(forks):
    """A new seat, and its host and program process."""
    server = psutil.Process(forks.pid)
    async with await forks.open_seat(SeatSpec()) as earlier:
        await earlier.run("pass")  # Now every process that was asked for before has been started.
    others = set(server.children())
    seat = await forks.open_seat(SeatSpec(confined=False))
    program = psutil.Process(int((await seat.run("import os\nprint(os.getpid())")).output[4:-2]))
    [host] = set(server.children()) - others - {program}
    return seat, host, program


async def test_cancelling_a_step_ends_the_seats_processes(forks, tmp_path):
    seat, host, program = await seat_and_processes(forks)
    step = asyncio.create_task(seat.run(spin_after_touching(tmp_path / "running")))
    await asyncio.to_thread(wait_until, (tmp_path / "running").exists)
    step.cancel()
    await asyncio.to_thread(wait_until, lambda: all_ended([host, program]))
    with pytest.raises(SeatLost, match="closed"):
        await seat.skip()


async def test_a_dead_host_loses_its_own_seat_only(forks, seat):
    doomed, host, program = await seat_and_processes(forks)
    host.kill()
    with pytest.raises(SeatLost):
        await doomed.run("pass")
    wait_until(lambda: all_ended([program]))
    assert (await seat.run("print(1)")).output == "1: (1,)"


async def test_an_exception_that_ends_the_programs_process_is_shown(seat):
    outcome = await seat.run("import json\njson.dumps = None")  # by which that process would answer
    assert "process ended (exit code 1)" in outcome.output
    assert outcome.traceback.endswith("TypeError: 'NoneType' object is not callable\n")
    assert (await seat.run("print(1)")).output == "1: (1,)"


async def test_an_exception_that_keeps_the_programs_process_from_starting_is_shown(open_seat):
    with pytest.raises(SeatLost, match=r"(?s)did not start.*numpy.*TypeError"):
        await open_seat(seed=0.0)


async def test_seats_share_neither_world_nor_variables(open_seat, smelter):
    await (await open_seat()).run(smelter)
    outcome = await (await open_seat()).run("print(drill)")
    assert "NameError" in outcome.output
    assert outcome.snapshot["entities"] == []


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_nothing_outlives_the_lab_or_reaches_its_terminal(tmp_path, stop, exit_code):
    noisy = "import os\nos.write(1, b'out')\nos.write(2, b'err')\n"
    noisy += "import subprocess\nsubprocess.Popen(['sleep', '600'])\n"
    lab = subprocess.Popen(
        [sys.executable, "-c", LAB, noisy + spin_after_touching(tmp_path / "running")],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        wait_until((tmp_path / "running").exists)
        family = psutil.Process(lab.pid).children(recursive=True)
    finally:
        os.killpg(lab.pid, stop)  # As a terminal does: to the whole group.
    assert (lab.communicate()[0], lab.returncode) == (b"", exit_code)
    assert len(family) == 4
    wait_until(lambda: all_ended(family))


async def test_the_users_folder_and_environment_stay_out(tmp_path, monkeypatch):
    for shadow in ("lab.py", "fle.py", "random.py"):
        (tmp_path / shadow).write_text("raise SystemExit('shadowed')")
    (tmp_path / ".env").write_text("FILE_SECRET=1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHELL_SECRET", "1")
    async with ForkServer() as forks, await forks.open_seat(SeatSpec()) as seat:
        outcome = await seat.run("import os\nprint(list(os.environ))")
    assert "PYTHONHASHSEED" in outcome.output
    assert "SECRET" not in outcome.output


async def test_spawned_processes_play_as_forked_ones_do(seat, smelter):
    programs = [smelter + "sleep(20)", "import os\nos._exit(1)", "print(get_entities(), {'a', 'b', 'c'})"]
    async with ForkServer("spawn") as spawner:
        spawned = await spawner.open_seat(SeatSpec())
        assert spawned.briefing == seat.briefing
        for code in programs:
            assert await spawned.run(code) == await seat.run(code)
        family = psutil.Process(spawner.pid).children()
    assert all_ended(family)
    with pytest.raises(SeatLost):
        await spawned.skip()


async def test_leaving_does_not_wait_for_fle_to_load():
    async with ForkServer() as forks:
        server = psutil.Process(forks.pid)
    assert not server.is_running()


async def test_a_fork_server_that_dies_loses_its_seat_and_is_replaced():
    async with ForkServer() as forks:
        server = psutil.Process(forks.pid)
        opening = asyncio.create_task(forks.open_seat(SeatSpec()))
        await asyncio.sleep(0)
        server.kill()
        with pytest.raises(SeatLost, match="fork server"):
            await opening
        wait_until(lambda: all_ended([server]))
        async with await forks.open_seat(SeatSpec()) as seat:
            assert (await seat.run("print(1)")).output == "1: (1,)"


async def test_each_seed_draws_the_order_of_sets_anew(open_seat):
    async def order(seed, members):
        code = f"things = [{members} for n in range(40)]\nprint([things.index(each) for each in set(things)])"
        return (await (await open_seat(seed=seed)).run(code)).output

    for members in ("str(n)", "object()", "(lambda: 0)"):
        assert len(set(await asyncio.gather(*(order(seed, members) for seed in range(5))))) > 1
    assert await order(1, "str(n)") == await order(1, "str(n)")


async def test_only_the_first_seeds_server_is_started_for_its_seat():
    before = set(psutil.Process().children())
    async with ForkServer(first_seed=3) as forks, await forks.open_seat(SeatSpec(seed=3)):
        [server] = set(psutil.Process().children()) - before
        assert server.environ()["PYTHONHASHSEED"] == "3"
