"""The `time` module that programs import."""

import time
from collections.abc import Callable
from types import ModuleType

from lab.seat.program.link import HostLink

_EPOCH = 1_700_000_000.0  # What `time.time()` reads when a seat starts.
_POLL_SECONDS = 0.001


def simulated_time_module(link: HostLink) -> ModuleType:
    """A copy of `time` on the simulated clock. FLE and the lab keep the real one that they imported."""
    last_read = -1.0

    def read() -> float:
        nonlocal last_read
        if link.now == last_read:  # Otherwise a loop that waits for the clock to move would never end.
            link.sleep(_POLL_SECONDS)
        last_read = link.now
        return last_read

    def reader(origin: float) -> Callable[[], float]:
        return lambda: origin + read()

    def nanosecond_reader(origin: float) -> Callable[[], int]:
        return lambda: round(origin * 1e9) + round(read() * 1e9)

    module = ModuleType("time")
    vars(module).update(vars(time), sleep=link.sleep)
    for name, origin in {"time": _EPOCH, "monotonic": 0.0, "perf_counter": 0.0}.items():
        setattr(module, name, reader(origin))
        setattr(module, f"{name}_ns", nanosecond_reader(origin))
    return module
