"""Whether this machine can confine programs."""

import ctypes
import errno
import platform
import sys
from importlib.util import find_spec

from lab.process.sandbox import syscalls

WAY_OUT = "To run programs with your own rights instead, pass --unconfined; do so only for policies that you trust."

_LANDLOCK_CREATE_RULESET = 444  # on every processor
_ASK_FOR_VERSION = 1


def confinement_problem() -> str | None:
    """Why programs cannot be confined on this machine and what to do about it, or None if they can."""
    cause = _cause()
    return cause and f"Programs cannot be confined on this machine: {cause}. {WAY_OUT}"


def _cause() -> str | None:
    if sys.platform not in ("linux", "darwin"):
        return f"the lab has no sandbox for {sys.platform}"
    return _linux_cause() if sys.platform == "linux" else None


def _linux_cause() -> str | None:
    if find_spec("nono_py") is None:
        return "the package nono-py is missing (install the lab again)"
    if platform.machine() not in syscalls.PROCESSORS or sys.maxsize < 2**32:
        return f"the lab filters system calls only for 64-bit Python on {' and '.join(syscalls.PROCESSORS)}"
    if not syscalls.kernel_has_filters():
        return "the kernel was built without seccomp filters"
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.syscall(*map(ctypes.c_long, (_LANDLOCK_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION))) > 0:
        return None
    if ctypes.get_errno() == errno.EOPNOTSUPP:
        return "Landlock is switched off (add `landlock` to the kernel's `lsm=` boot parameter)"
    return "Landlock is not available (it takes Linux 5.13 or later, and in a container a runtime that allows it)"
