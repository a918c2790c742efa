import subprocess
import sys
from contextlib import ExitStack

import pytest

from lab.games.factorio.worlds import Worlds


@pytest.fixture
async def _own_worlds(game, monkeypatch):
    """The shared game keeps its fork server, but gets worlds that live on this test's event loop."""
    monkeypatch.setattr(game, "worlds", worlds := Worlds())
    yield
    await worlds.close()


@pytest.fixture
def play(play, _own_worlds):
    return play


@pytest.fixture
def engines():
    """Starts `lab engine`s, and gives their addresses and processes."""
    with ExitStack() as running:

        def start(count, *flags):
            command = [sys.executable, "-m", "lab", "engine", "--port", "0", *flags]
            processes = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(count)]
            for process in processes:
                running.enter_context(process)
                running.callback(process.kill)
            ports = [process.stderr.readline().partition("127.0.0.1:")[2].partition(".")[0] for process in processes]
            return {f"127.0.0.1:{port}": process for port, process in zip(ports, processes, strict=True)}

        yield start
