"""The process that removes a run's containers when the run ends, however it ends.

It waits for its stdin to close. A run that ends normally first writes a byte to it.
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from lab.containers.daemon import DOCKER_ERRORS, Docker, docker_client, remove_all
from lab.containers.session import ALIVE
from lab.containers.state import is_leased

LAST_REQUEST_SECONDS = 2


def reap(api: Docker, run: Path) -> None:
    remove_all(api, run.name)
    shutil.rmtree(run, ignore_errors=True)


def reap_forgotten(api: Docker, runs: Path) -> None:
    """Remove the containers of runs whose reaper died too, as in a power cut."""
    for alive in runs.glob(f"*/{ALIVE}"):
        with suppress(OSError, *DOCKER_ERRORS):
            if alive.read_text() and not is_leased(alive):  # it is empty while its run is starting
                reap(api, alive.parent)


def main(run: Path) -> None:
    # If Docker is down at the end, the run's folder stays, and the next run's reaper finds it.
    with docker_client() as api:
        reap_forgotten(api, run.parent)
        if not sys.stdin.read():
            remove_all(api, run.name)
            time.sleep(LAST_REQUEST_SECONDS)  # Docker may still be creating one
        reap(api, run)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
