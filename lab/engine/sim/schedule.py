"""The event queue. Nothing is updated every tick: whatever has work ahead of it sets a timer, and waits."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Final

_TIMERS_MADE: Final = count()


class Timer:
    """One callback, due at one time or not at all. Timers due together fire in the order they were made.

    Whatever waits for items, room or fluid puts its timer on a waiting list, to be woken. Waking it for nothing is
    harmless; failing to wake it is a bug.
    """

    __slots__ = ("callback", "due", "order")

    def __init__(self, callback: Callable[[], None]) -> None:
        self.callback = callback
        self.due = inf
        self.order: int = next(_TIMERS_MADE)

    def __repr__(self) -> str:
        return f"<Timer due at {self.due}: {self.callback}>"

    def cancel(self) -> None:
        self.due = inf


class Schedule:
    """Time is in ticks, and work may end between two of them, so that no rate suffers from rounding."""

    __slots__ = ("_heap", "_woken", "now")

    def __init__(self) -> None:
        self.now = 0.0
        # Moving or cancelling a timer leaves its old entry here, to be skipped when it comes up.
        self._heap: list[tuple[float, int, Timer]] = []
        self._woken: list[Timer] = []

    def set(self, timer: Timer, due: float) -> None:
        if due != timer.due:
            timer.due = due
            heappush(self._heap, (due, timer.order, timer))

    def set_by(self, timer: Timer, due: float) -> None:
        """Has the timer fire at `due`, unless it is to fire sooner."""
        if due < timer.due:
            self.set(timer, due)

    def wake(self, timer: Timer) -> None:
        """Calls the timer's callback as soon as the present event is over. When it is due does not change."""
        self._woken.append(timer)

    def wake_all(self, waiting: dict[Timer, None]) -> None:
        """Wakes a waiting list, and empties it."""
        for timer in waiting:
            self._woken.append(timer)
        waiting.clear()

    def next_due(self) -> float:
        heap = self._heap
        while heap and heap[0][0] != heap[0][2].due:
            heappop(heap)
        return heap[0][0] if heap else inf

    def run_until(self, end: float) -> None:
        heap, woken = self._heap, self._woken
        while True:
            if woken:
                for timer in woken:  # which grows meanwhile
                    timer.callback()
                woken.clear()
            if not heap or heap[0][0] > end:
                break
            due, _, timer = heappop(heap)
            if timer.due == due:
                self.now = due
                timer.due = inf
                timer.callback()
        self.now = float(end)
