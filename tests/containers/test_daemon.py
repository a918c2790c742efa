"""Each way of having no Docker gets its own message. Every socket here is the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from lab.containers.daemon import DockerProblem, connect

# Root may open any socket, so it steps down, after a first try has loaded what the SDK imports late.
AS_A_USER = """
import os
from lab.containers.daemon import DockerProblem, connect
for _ in range(2):
    try:
        connect()
    except DockerProblem as problem:
        message = str(problem)
    if os.geteuid() == 0:
        os.seteuid(65534)
print(message)
"""


@pytest.fixture
def path(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
        monkeypatch.setenv("PATH", folder)
        yield Path(folder, "socket")


def problem():
    with pytest.raises(DockerProblem) as raised:
        connect()
    assert raised.value.exit_code == 2
    return str(raised.value)


def test_missing(path):
    assert problem() == "Docker is not installed. Install Docker Engine or Docker Desktop."


def test_installed_but_never_started(path):
    path.with_name("docker").touch(mode=0o755)
    assert problem().startswith(f"Docker is not running at unix://{path}.")


def test_stopped_with_its_socket_left(path):
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.bind(str(path))
    assert problem().startswith("Docker is not running")


def test_forbidden(path):
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(path))
    path.chmod(0)
    environment = os.environ | {"HOME": str(path.parent)}
    message = subprocess.check_output([sys.executable, "-c", AS_A_USER], text=True, env=environment)
    assert "You are not allowed to use Docker" in message and "usermod" in message


@pytest.mark.parametrize(
    ("address", "message"),
    [("ssh://", "is on another machine"), ("nonsense://", "Check DOCKER_HOST"), ("tcp://[", "Check DOCKER_HOST")],
)
def test_an_address_that_cannot_serve(monkeypatch, address, message):
    monkeypatch.setenv("DOCKER_HOST", address)
    assert message in problem()
