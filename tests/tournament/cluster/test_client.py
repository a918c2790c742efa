"""A real scheduler and real workers, all on loopback."""

import asyncio
import json
import socket
import sys

import pytest
from distributed import Worker

from lab.api import Lab, open_run
from tests.tournament.counting import Counting, play, write_config
from tournament.cluster import client
from tournament.cluster.client import Cluster
from tournament.config.file import load_config
from tournament.errors import LabError
from tournament.events import MatchFaulted, PolicyFailed, StepPlayed
from tournament.play.runner import run_tournament
from tournament.run_folder.writer import claim

pytestmark = pytest.mark.slow


@pytest.fixture
async def worker(scheduler, tmp_path):
    async with Worker(scheduler.address, nthreads=2, local_directory=tmp_path / "worker", dashboard=False) as worker:
        yield worker


async def play_on(scheduler, config, listen=lambda event: None, game=None):
    events = []
    async with Cluster(game or Counting(), scheduler.address) as cluster:
        with claim(config.with_name("remote")) as folder:
            resolved = load_config(config, cluster.game)
            await run_tournament(resolved, cluster, folder, lambda event: (events.append(event), listen(event)))
    return events


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def test_the_cap_on_models_holds_across_a_cluster(scheduler, worker, tmp_path):
    config = write_config(tmp_path, {"a": "ask ask ask", "b": "ask ask"}, "rounds = 2\nmax_model_calls = 7")
    await play_on(scheduler, config)
    assert sum(sum(match.scores) for match in open_run(tmp_path / "remote").matches) == 7


async def test_a_cluster_gives_the_events_and_files_of_a_local_run(scheduler, worker, tmp_path):
    config = write_config(tmp_path, {"a": "luck odd raise", "b": "2 error", "c": "fault"}, "rounds = 2")
    remote, local = await play_on(scheduler, config), await play(config, tmp_path / "local")
    assert remote[-2:] == local[-2:]
    for kind in (StepPlayed, PolicyFailed, MatchFaulted):
        ours, theirs = ([repr(event) for event in events if isinstance(event, kind)] for events in (remote, local))
        assert sorted(ours) == sorted(theirs) != []
    ours, theirs = (
        {path.relative_to(run) for path in run.rglob("*")} for run in (tmp_path / "remote", tmp_path / "local")
    )
    assert ours == theirs


async def test_steps_arrive_live_and_stopping_ends_the_match_on_the_worker(scheduler, worker, tmp_path):
    def stop_at_a_step(event):
        if isinstance(event, StepPlayed):
            playing.cancel()

    playing = asyncio.create_task(play_on(scheduler, write_config(tmp_path, {"a": "1 wait"}), stop_at_a_step))
    with pytest.raises(asyncio.CancelledError):
        await playing
    await until(lambda: not worker.state.tasks)
    assert not list((tmp_path / "worker").rglob("policy0.txt"))


async def test_a_scheduler_that_goes_away_stops_the_run(scheduler, worker, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 2)
    events = []
    playing = asyncio.create_task(play_on(scheduler, write_config(tmp_path, {"a": "1 wait"}), events.append))
    await until(lambda: any(isinstance(event, StepPlayed) for event in events))
    await scheduler.close()
    with pytest.raises(LabError, match=r"scheduler at .* is gone"):
        await playing


async def test_an_address_with_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(LabError, match="No Dask scheduler answers"):
            await Cluster(Counting(), f"tcp://127.0.0.1:{deaf.getsockname()[1]}").__aenter__()


async def test_a_cluster_with_no_worker_is_a_clear_error(scheduler, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WORKER_SECONDS", 0.1)
    with pytest.raises(LabError, match="has no workers"):
        await Cluster(Counting(), scheduler.address).__aenter__()


POLICY = """
import json, os, pathlib, signal, psutil
from helper import SMELT
from players.client import FunctionPolicy, main_for

def program(step, observation):
    victim = pathlib.Path(os.environ["VICTIM"])
    if step == 1 and os.environ["LAB_SEED"] == "2" and victim.exists():
        workers = json.loads(victim.read_text())
        victim.unlink()
        [worker] = [parent for parent in psutil.Process().parents() if parent.pid in workers]
        worker.kill()
    return SMELT + pathlib.Path("wait.txt").read_text() if step == 0 else "sleep(5)"

main_for(lambda: FunctionPolicy(program))
"""
CONFIG = """
rounds = 3
seed = 1
clock = "paused"
rules.max_steps = 2
players = [
    {{ name = "mine", file = "mine.py", data = ["wait.txt"], env = {{ VICTIM = "{victim}" }} }},
    {{ name = "burner", baseline = "burner" }},
]
"""


async def test_factorio_standings_are_the_same_locally_under_xdist_and_on_a_cluster_that_loses_a_worker(
    scheduler, start_worker, tmp_path
):
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "helper.py").write_text("SMELT = 'ore = nearest(Resource.IronOre); move_to(ore); '")
    (tmp_path / "wait.txt").write_text("harvest_resource(ore, 5)")
    (config := tmp_path / "config.toml").write_text(CONFIG.format(victim=tmp_path / "victim"))
    workers = [start_worker(), start_worker()]

    def run(out, **options):
        with Lab(**options) as lab:
            return lab.run(config, out=tmp_path / out)

    local = await asyncio.to_thread(run, "local")
    xdist = await asyncio.create_subprocess_exec(
        sys.executable, *["-m", "pytest", "-n", "2", "--lab-out", "xdist", "config.toml"], cwd=tmp_path
    )
    assert await xdist.wait() == 0
    await until(lambda: len(scheduler.workers) == 2)
    (tmp_path / "victim").write_text(json.dumps([worker.pid for worker in workers]))
    remote = await asyncio.to_thread(run, "remote", cluster=scheduler.address)

    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert local.standings == open_run(tmp_path / "xdist" / "config").standings == remote.standings
    assert (local["mine"].mean > 0, local["mine"].policy_failures, local["mine"].seeds) == (True, 0, 3)


IMPORTS_A_PACKAGE = """
import pathlib
import tomli_w  # which might test for files, so the names of those beside the policy must travel too
from players.client import FunctionPolicy, main_for

code = {code}
main_for(lambda: FunctionPolicy(lambda step, observation: code))
"""


@pytest.mark.parametrize(
    ("code", "lacked"),
    [("pathlib.Path('plan.txt').read_text()", "plan.txt, which is read there"), ("'pass'", "the names of some files")],
)
async def test_a_match_that_lacked_files_names_only_one_that_was_read(scheduler, start_worker, tmp_path, code, lacked):
    (tmp_path / "mine.py").write_text(IMPORTS_A_PACKAGE.format(code=code))
    (tmp_path / "plan.txt").write_text("sleep(1)")
    (tmp_path / "notes.txt").write_text("Nothing reads this.")
    (config := tmp_path / "config.toml").write_text('players = [{ name = "mine", file = "mine.py" }]')
    start_worker()
    events = []

    def run():
        with Lab(cluster=scheduler.address) as lab:
            return lab.run(config, steps=1, out=tmp_path / "run", on_event=events.append)

    assert (await asyncio.to_thread(run))["mine"].policy_failures == 0
    [retry] = [event for event in events if isinstance(event, MatchFaulted)]
    assert lacked in retry.message
