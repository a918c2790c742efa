"""Confining the present process, for good."""

import resource
import sys

import nono_py
import psutil

from lab.process.channel import Channel
from lab.process.sandbox.readable import readable_paths
from lab.process.sandbox.support import WAY_OUT
from lab.process.sandbox.syscalls import install_filter

_MEMORY_BYTES = 1 << 30  # on top of what Python and FLE have mapped

# What the seccomp filter sees to on Linux.
_SEATBELT_RULES = ("(deny process-fork)", "(deny process-exec*)", "(deny mach-lookup)")


def confine_or_report(channel: Channel) -> bool:
    """Whether this process may go on to run programs. If not, its peer has been told why."""
    try:
        confine()
    except Exception as error:
        channel.send({}, f"Programs could not be confined: {error}. {WAY_OUT}")
        return False
    return True


def confine() -> None:
    """Call it while the process has one thread. Raises if any part fails, and the process must then run nothing."""
    _cap(resource.RLIMIT_CORE, 0)
    _cap(resource.RLIMIT_AS, psutil.Process().memory_info().vms + _MEMORY_BYTES)
    rights = nono_py.CapabilitySet()
    for path in readable_paths():
        allow = rights.allow_path if path.is_dir() else rights.allow_file
        allow(str(path), nono_py.AccessMode.READ)
    if sys.platform == "linux":
        nono_py.apply(rights)
        install_filter()
    else:
        rights.block_network()
        for rule in _SEATBELT_RULES:
            rights.platform_rule(rule)
        nono_py.apply(rights)


def _cap(kind: int, limit: int) -> None:
    present, _ = resource.getrlimit(kind)
    if present != resource.RLIM_INFINITY:
        limit = min(limit, present)
    resource.setrlimit(kind, (limit, limit))
