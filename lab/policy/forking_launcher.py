"""The script that loads the launcher's libraries once, and then forks a subreaper and a policy for each request.

A request comes on stdin as three descriptors: the subreaper's socket, the policy's output, and a file with the
launcher's plan and the policy's folder and variables. The subreaper replaces what is in that file with its process id.
Like the launcher, this imports nothing of the lab's by name, since the author may have a module called `lab`.
"""

import ctypes  # noqa: F401  (or each subreaper would import it)
import importlib.util
import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any


def load(file: Path) -> Any:
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


launcher = load(Path(__file__).with_name("launcher.py"))
subreaper = load(Path(__file__).parents[1] / "process/subreaper.py")


def fork_for_each_request() -> list[int]:
    """Returns only in a child, with its request."""
    with socket.socket(fileno=os.dup(0)) as lab:
        while request := socket.recv_fds(lab, 1, 3)[1]:
            if os.fork() == 0:
                return request
            for descriptor in request:
                os.close(descriptor)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def fork_under_subreaper(connection: int, output: int, file: int) -> dict[str, Any]:
    """Returns only in the policy's process, with what the file held."""
    os.setsid()
    for descriptor, stream in ((connection, 0), (output, 1), (output, 2)):
        os.dup2(descriptor, stream)
    request: dict[str, Any] = json.loads(os.pread(file, os.fstat(file).st_size, 0))
    os.ftruncate(file, 0)
    os.pwrite(file, str(os.getpid()).encode(), 0)
    for descriptor in (connection, output, file):
        os.close(descriptor)
    subreaper.adopt_orphans()
    policy = os.fork()
    with suppress(OSError):  # Both do it, since either may run first.
        os.setpgid(policy, policy)
    if policy:
        subreaper.exit_with(subreaper.supervise(policy))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return request


if __name__ == "__main__":
    launcher.load_libraries()
    own = fork_under_subreaper(*fork_for_each_request())
    os.environ.update(own["variables"])
    os.chdir(own["cwd"])  # The folder may have been replaced, and those on the import path too.
    importlib.invalidate_caches()
    launcher.run(own["plan"])
