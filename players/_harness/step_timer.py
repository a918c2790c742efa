"""The time that a policy has for one step, and how much of it the policy has waited away."""

import math
import time
from pathlib import Path

from players.clock import running_time

_SECONDS_KEPT_TO_ANSWER = 2


def queued_time() -> float:
    """The seconds for which this thread has so far been ready, but waited for a processor. Only Linux tells."""
    try:
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    except OSError:
        return 0.0


class StepTimer:
    """With `simulates_waits`, a wait is only counted. The lab hears of it with the program, and runs the world."""

    def __init__(self, seconds: float, simulates_waits: bool = False) -> None:
        self.simulated_seconds = 0.0
        self.queued_seconds = 0.0  # That is the machine's doing, so the lab does not charge it as thinking.
        self.seconds, self._simulates_waits = seconds, simulates_waits
        self._began = running_time()
        self._slept = 0.0

    @property
    def real_seconds(self) -> float:
        return running_time() - self._began

    def seconds_left(self) -> float:
        return self.seconds - self.real_seconds - self.simulated_seconds

    def allow_at_least(self, seconds: float) -> None:
        self.seconds += max(seconds - self.seconds_left(), 0)

    def wait(self, seconds: float) -> float:
        # Thinking counts in whole seconds, as the lab charges it, so that a wait is cut short alike on every machine.
        thought = math.floor(max(self.real_seconds - self._slept, 0))
        available = self.seconds - _SECONDS_KEPT_TO_ANSWER - thought - self._slept - self.simulated_seconds
        seconds = float(max(min(seconds, available), 0))
        if self._simulates_waits:
            self.simulated_seconds += seconds
        else:
            time.sleep(seconds)
            self._slept += seconds
        return seconds
