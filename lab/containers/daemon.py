"""Reaching the Docker engine, and saying why not."""

import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import docker
from docker.constants import DEFAULT_UNIX_SOCKET
from docker.errors import APIError, DockerException, NotFound
from requests import RequestException

from lab.containers.names import OWNER_LABEL
from tournament.errors import LabError

Docker = Any  # the SDK's APIClient, which has no type annotations
Details = dict[str, Any]

CALL_SECONDS = 60
DOCKER_ERRORS = (DockerException, RequestException)

_DOCKER_PROGRAMS = ("docker", "dockerd", "podman")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class DockerProblem(LabError):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem, fix)
        self.problem, self.fix = problem, fix

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}"


def connect() -> Docker:
    """The engine that the `docker` command would use."""
    address = os.environ.get("DOCKER_HOST", "")
    try:
        address = address or docker.ContextAPI.kwargs_from_context().get("base_url") or DEFAULT_UNIX_SOCKET
        _refuse_remote(address)
        return docker.from_env(timeout=CALL_SECONDS).api
    except (*DOCKER_ERRORS, ValueError) as error:
        raise _explain(error, address.removeprefix("http+")) from None


@contextmanager
def docker_client() -> Iterator[Docker]:
    """A connection for one short job, in which whatever Docker refuses becomes a message."""
    with connect() as api:
        try:
            yield api
        except DOCKER_ERRORS as error:
            raise DockerProblem(f"Docker failed: {reason(error)}.", "Check it with `lab doctor`.") from None


def reason(error: Exception) -> str:
    """What the engine or the system said, without the layers of HTTP around it."""
    if isinstance(error, APIError) and error.explanation:
        return str(error.explanation).rstrip(". \n")
    if isinstance(cause := _root(error), OSError):
        return f"the engine does not answer ({cause.strerror or cause})"
    return str(cause).rstrip(". \n")


def inspect(api: Docker, name: str) -> Details | None:
    try:
        return dict(api.inspect_container(name))
    except NotFound:
        return None


def owned_by(api: Docker, owner: str) -> list[Details]:
    return list(api.containers(all=True, filters={"label": f"{OWNER_LABEL}={owner}"}))


def remove(api: Docker, container: str) -> None:
    """Kill and remove a container with its anonymous volumes, unless it is gone or going."""
    with suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if "already in progress" not in reason(error):
                raise
            api.wait(container, timeout=CALL_SECONDS, condition="removed")


def remove_all(api: Docker, owner: str) -> None:
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda container: remove(api, container["Id"]), owned_by(api, owner)))


def _refuse_remote(address: str) -> None:
    parts = urlsplit(address)
    if parts.scheme == "ssh" or (parts.scheme in ("tcp", "http", "https") and parts.hostname not in _THIS_MACHINE):
        raise DockerProblem(
            f"The Docker engine at {parts.hostname} is on another machine, and the lab opens no port to the network.",
            "Run the lab on that machine, or start servers there and use `--world HOST:PORT`.",
        )


def _explain(error: Exception, address: str) -> DockerProblem:
    cause = _root(error)
    if isinstance(cause, PermissionError):
        return DockerProblem(
            f"You are not allowed to use Docker at {address}.",
            "Join its group with `sudo usermod -aG docker $USER` and log in again, or use rootless Docker.",
        )
    if isinstance(cause, FileNotFoundError) and not any(map(shutil.which, _DOCKER_PROGRAMS)):
        return DockerProblem("Docker is not installed.", "Install Docker Engine or Docker Desktop.")
    if isinstance(cause, FileNotFoundError | ConnectionError):
        start = "Open Docker Desktop" if sys.platform == "darwin" else "Start it with `sudo systemctl start docker`"
        return DockerProblem(f"Docker is not running at {address}.", f"{start}, or correct DOCKER_HOST.")
    return DockerProblem(
        f"Docker cannot be used{address and ' at '}{address}: {reason(error)}.",
        "Check DOCKER_HOST and `docker context ls`, or restart Docker.",
    )


def _root(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
