"""The script that stands between the lab and a policy, so that the policy cannot outlive either.

It runs its arguments in a process group of their own, with both streams on its stderr. When that process
ends, or the lab hangs up or is killed, it kills everything that the process started, and sends the exit
code back over stdin (see `child`).
It starts once per policy, so it keeps to quick, standard imports.
"""

import os
import signal
import sys
import threading
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36
CANNOT_START = 127


def adopt_orphans() -> None:
    """Have descendants that leave the process group become our children when their parents die."""
    import ctypes

    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def kill_on_hang_up(leader: int) -> None:
    os.read(0, 1)
    kill_group(leader)


def kill_orphans() -> None:
    with suppress(ChildProcessError):  # none is left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
                    with suppress(ChildProcessError):  # not our child, so not ours to kill
                        if os.waitpid(int(pid), os.WNOHANG)[0] == 0:
                            os.kill(int(pid), signal.SIGKILL)
                            os.waitpid(int(pid), 0)


def spawn(command: list[str]) -> int:
    streams = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), (os.POSIX_SPAWN_DUP2, 2, 1)]
    return os.posix_spawnp(
        command[0], command, os.environ, file_actions=streams, setpgroup=0, setsigdef=[signal.SIGPIPE]
    )


def supervise(policy: int) -> int:
    """Wait until it and all that it started have ended. Returns its exit code."""
    signal.signal(signal.SIGTERM, lambda *_: kill_group(policy))
    threading.Thread(target=kill_on_hang_up, args=(policy,), daemon=True).start()
    while (ended := os.wait())[0] != policy:
        pass  # an adopted orphan
    kill_group(policy)
    if sys.platform == "linux":
        kill_orphans()
    return os.waitstatus_to_exitcode(ended[1])


def exit_with(status: int) -> None:
    with suppress(BrokenPipeError):
        os.write(0, str(status).encode())
    os._exit(0)


if __name__ == "__main__":
    if sys.platform == "linux":
        adopt_orphans()
    try:
        started = spawn(sys.argv[1:])
    except OSError as error:
        print(f"cannot start {sys.argv[1]}: {error.strerror}", file=sys.stderr)
        exit_with(CANNOT_START)
    exit_with(supervise(started))
