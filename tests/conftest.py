"""Keeps every test away from the developer's own Docker engine, servers and lab state."""

import os

import pytest

# Taken out of the environment, where it would move every match off the embedded engine.
REAL_SERVERS = os.environ.get("COGAME_FACTORIO_SERVERS")


def pytest_configure(config):
    config.addinivalue_line("markers", "factorio: plays on, and wipes, the servers in COGAME_FACTORIO_SERVERS")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("COGAME_FACTORIO_SERVERS", raising=False)
        patch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")
        patch.setenv("LAB_STATE_DIR", str(folder))
        yield


@pytest.fixture
def real_servers():
    return REAL_SERVERS or pytest.skip("needs real Factorio: set COGAME_FACTORIO_SERVERS=HOST:PORT,...")
