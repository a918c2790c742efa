"""A clock for deadlines, which stands still while this process is suspended (Ctrl-Z, a sleeping machine).

`time.monotonic` runs on through Ctrl-Z, and through the sleep of a virtual machine's host. So a thread looks at it
many times a second, and a long gap in which the process did no work is left out.
"""

import asyncio
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LOOK_EVERY_SECONDS = 0.05
_SHORTEST_SUSPENSION_SECONDS = 0.25


class _RunningClock:
    _last_look: tuple[float, float] | None  # wall and processor time

    def __init__(self) -> None:
        self._suspended = 0.0
        self._stops = 0
        self._restart()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._restart)

    def now(self) -> float:
        """Like `time.monotonic`, less the time for which the process was suspended."""
        with self._lock:
            wall, cpu = time.monotonic(), time.process_time()
            if self._last_look is None:
                threading.Thread(target=self._keep_looking, name="clock", daemon=True).start()
            elif self._stops:
                self._suspended += wall - self._last_look[0]
            else:
                # A long call that holds the interpreter's lock leaves a gap too, but uses the processor.
                idle = (wall - self._last_look[0]) - (cpu - self._last_look[1])
                if idle > _SHORTEST_SUSPENSION_SECONDS:
                    self._suspended += idle - _LOOK_EVERY_SECONDS
            self._last_look = wall, cpu
            return wall - self._suspended

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the clock while this process waits for the lab, which may be suspended itself."""
        self._add_stops(1)
        try:
            yield
        finally:
            self._add_stops(-1)

    def _add_stops(self, count: int) -> None:
        with self._lock:
            self.now()
            self._stops += count

    def _restart(self) -> None:
        self._lock = threading.RLock()  # A signal handler may read the clock.
        self._last_look = None

    def _keep_looking(self) -> None:
        while True:
            time.sleep(_LOOK_EVERY_SECONDS)
            self.now()


_clock = _RunningClock()
running_time, stopped = _clock.now, _clock.stopped


def suspended_seconds() -> float:
    """Rises by the length of each suspension, also where `time.monotonic` itself stops during a machine's sleep."""
    return time.time() - running_time()


def use_for_event_loop() -> None:
    """Put every timer of the running loop on this clock: sleeps, timeouts and a socket's pings."""
    asyncio.get_running_loop().time = running_time  # type: ignore[method-assign]
