"""The process that removes a run's containers when the run ends, however it ends.

It waits for its stdin to close. A run that ends in good order first writes a byte to it.
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from lab.containers.daemon import DockerProblem, engine, remove_all
from lab.containers.session import ALIVE
from lab.containers.state import Lease

LAST_REQUEST_SECONDS = 2


def reap(run: Path, in_good_order: bool) -> None:
    # If Docker is down the folder stays, and the next run's reaper finds it.
    with suppress(DockerProblem), engine() as api:
        remove_all(api, run.name)
        if not in_good_order:
            time.sleep(LAST_REQUEST_SECONDS)  # Docker may still have been creating one
            remove_all(api, run.name)
        shutil.rmtree(run, ignore_errors=True)


def reap_forgotten(runs: Path) -> None:
    """Those of runs that lost their reaper too, as in a power cut."""
    for alive in runs.glob(f"*/{ALIVE}"):
        with suppress(OSError):
            lease = Lease(alive)
            if lease.note:  # else its run is just starting
                reap(alive.parent, in_good_order=True)
            lease.release()


if __name__ == "__main__":
    own_run = Path(sys.argv[1])
    reap_forgotten(own_run.parent)
    reap(own_run, in_good_order=bool(sys.stdin.read()))
