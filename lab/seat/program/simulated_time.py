"""The `time` module that programs import."""

import time
from collections.abc import Callable
from types import ModuleType

from lab.seat.program.link import HostLink

_EPOCH = 1_700_000_000.0  # What `time.time()` reads when a seat starts.
_POLL_SECONDS = 0.001


class SimulatedTime:
    def __init__(self, link: HostLink):
        self._link = link
        self.last_read = -1.0

    def module(self) -> ModuleType:
        """A copy of `time` on the simulated clock. FLE and the lab keep the real one that they imported."""

        def reader(origin: float) -> Callable[[], float]:
            return lambda: origin + self._read()

        def nanosecond_reader(origin: float) -> Callable[[], int]:
            return lambda: round(origin * 1e9) + round(self._read() * 1e9)

        module = ModuleType("time")
        vars(module).update(vars(time), sleep=self._link.sleep)
        for name, origin in {"time": _EPOCH, "monotonic": 0.0, "perf_counter": 0.0}.items():
            setattr(module, name, reader(origin))
            setattr(module, f"{name}_ns", nanosecond_reader(origin))
        return module

    def _read(self) -> float:
        if self._link.now == self.last_read:  # Otherwise a loop that waits for the clock to move would never end.
            self._link.sleep(_POLL_SECONDS)
        self.last_read = self._link.now
        return self.last_read
