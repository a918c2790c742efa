import psutil
import pytest

from lab.api import Lab
from lab.games.factory_sim import LINE


def fork_servers():
    return {child for child in psutil.Process().children() if "lab.seat.forkserver" in command_of(child)}


def command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_fle_is_loaded_only_for_factorio_and_then_stays(tmp_path):
    pytest.importorskip("fsim")
    others = fork_servers()
    with Lab() as lab:
        assert lab.play("builder", task=LINE, out=tmp_path / "line").scores == [1]
        assert fork_servers() == others
        assert lab.play("burner", steps=1, out=tmp_path / "factorio").scores[0] > 0
        [server] = fork_servers() - others
        lab.play("idle", task=LINE, out=tmp_path / "line")
        assert server.is_running()
    assert fork_servers() == others
