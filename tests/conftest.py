"""Keeps every test away from the developer's own Docker engine, servers and lab state, unless it is offered them."""

import os
import secrets
import sys

import pytest

# Read now: later it is taken out of the environment, where it would move every match off the embedded engine.
REAL_SERVERS = os.environ.get("COGAME_FACTORIO_SERVERS")


def pytest_configure(config):
    config.addinivalue_line("markers", "factorio: plays on, and wipes, the servers in COGAME_FACTORIO_SERVERS")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("COGAME_FACTORIO_SERVERS", raising=False)
        patch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")
        patch.setenv("LAB_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def real_servers():
    return REAL_SERVERS or pytest.skip("needs real Factorio: set COGAME_FACTORIO_SERVERS=HOST:PORT,...")


@pytest.fixture(scope="session")
def _test_engine():
    if not (address := os.environ.get("LAB_TEST_DOCKER_HOST")):
        pytest.skip("needs a Docker engine: run under scripts/with-docker, or offer one in LAB_TEST_DOCKER_HOST")
    if sys.platform != "linux":
        pytest.skip("needs Linux: the stand-in image is made from this machine's Python")
    from tests.containers.standin import Standin

    with Standin(address, f"factorio-lab-standin:{secrets.token_hex(4)}") as standin:
        yield standin


@pytest.fixture
def standin(_test_engine, monkeypatch, tmp_path):
    """Points the lab at the offered engine, which has the stand-in image and, so far, no container of it."""
    monkeypatch.setenv("DOCKER_HOST", _test_engine.address)
    monkeypatch.setenv("LAB_STATE_DIR", str(tmp_path / "state"))
    yield _test_engine
    _test_engine.remove_containers()
