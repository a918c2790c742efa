"""Confinement on macOS, by its own sandbox, Seatbelt.

The profile is written here because nono's always allows the socket of mDNSResponder, through which a program could
send data out as DNS queries.
"""

import ctypes
import json
import os
from collections.abc import Iterable
from pathlib import Path

# Whatever is not listed is denied: writing, the network, starting processes, and the system's services.
_RULES = (
    "(version 1)",
    "(deny default)",
    "(allow signal (target self))",
    "(allow process-info* (target self))",
    "(allow sysctl-read)",
    "(allow system-info)",
    "(allow file-read-metadata)",  # `stat` and following links, which Linux allows too
    '(allow file-read* (literal "/"))',
)


def profile(readable: Iterable[Path]) -> str:
    filters = [
        f"({'subpath' if path.is_dir() else 'literal'} {json.dumps(str(path), ensure_ascii=False)})"
        for path in readable
    ]
    return "\n".join([*_RULES, *(f"(allow file-read* file-map-executable {each})" for each in filters)])


def apply_profile(text: str) -> None:
    """Confine this process. It cannot be undone."""
    system, error = ctypes.CDLL("/usr/lib/libSystem.B.dylib"), ctypes.c_char_p()
    if system.sandbox_init(os.fsencode(text), ctypes.c_uint64(0), ctypes.byref(error)) != 0:
        raise OSError(f"Seatbelt: {os.fsdecode(error.value or b'no reason given')}")
