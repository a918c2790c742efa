"""Stops a program that spends its whole timeout in its own Python, where no simulated time passes."""

import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from lab.seat.patches.required.compiling import STATEMENT_RUNNERS
from lab.seat.program.link import HostLink

_CHECK_SECONDS = 0.05
_IDLE_CPU_SECONDS = 0.001  # A process that used less than this between two checks was blocked.
_GRACE_CPU_SECONDS = 1.0
_LONGEST_GAP_SECONDS = 0.5  # A process that was idle for longer between two checks was suspended.

_TALKING_TO_HOST = (HostLink._ask.__code__, HostLink.report_line.__code__)


class Watchdog:
    """Counts processor time and time spent blocked, but not time spent waiting for a core or the host.

    On the wall clock it counts all time, since a server's world runs on whatever the program waits for.
    """

    def __init__(self, link: HostLink, limit_seconds: float, on_wall_clock: bool):
        self._link, self._limit, self._on_wall_clock = link, limit_seconds, on_wall_clock
        self._spent = self._wall_at_last_check = self._cpu_at_last_check = 0.0
        self._stop_raised = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._spent, self._cpu_at_last_check, self._stop_raised = 0.0, time.process_time(), False
        self._wall_at_last_check = time.monotonic()
        signal.signal(signal.SIGALRM, self._check)
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS, _CHECK_SECONDS)
        _kill_after(self._limit + _GRACE_CPU_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            _kill_after(0)

    def _check(self, _signal: int, frame: FrameType | None) -> None:
        cpu = time.process_time()
        used, self._cpu_at_last_check = cpu - self._cpu_at_last_check, cpu
        interruptible = _is_in_program(frame)
        wall = time.monotonic()
        passed, self._wall_at_last_check = wall - self._wall_at_last_check, wall
        if self._on_wall_clock:
            self._spent += min(passed, used + _LONGEST_GAP_SECONDS)
        else:
            self._spent += _CHECK_SECONDS if interruptible and used < _IDLE_CPU_SECONDS else used
        if self._spent < self._limit and not self._link.timed_out:
            return
        if interruptible:
            if not self._stop_raised:
                self._stop_raised = True
                _kill_after(_GRACE_CPU_SECONDS)
            raise self._link.time_out()


def _kill_after(cpu_seconds: float) -> None:
    """Nothing handles SIGPROF, so it ends even a program that no exception can reach. Zero cancels."""
    signal.setitimer(signal.ITIMER_PROF, min(cpu_seconds, 1e6))


def _is_in_program(frame: FrameType | None) -> bool:
    """Whether an exception raised now lands in the program, and not halfway through a message."""
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code in _TALKING_TO_HOST:
            return False
        if caller.f_code in STATEMENT_RUNNERS:
            return True
    return False
