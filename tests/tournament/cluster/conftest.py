import subprocess
import sys

import pytest
from distributed import Scheduler


@pytest.fixture
async def scheduler():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0", dashboard=False) as scheduler:
        yield scheduler


@pytest.fixture
def start_worker(scheduler, tmp_path_factory):
    """Starts `dask worker` in a folder of its own, with one thread."""
    workers = []

    def start():
        flags = "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --local-directory ."
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.address, *flags.split()]
        workers.append(subprocess.Popen(command, cwd=tmp_path_factory.mktemp("worker"), stderr=subprocess.DEVNULL))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
