"""The event core. Nothing is updated every tick: whatever has work ahead of it sets a timer, and sleeps."""

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Protocol


class Timer:
    """One callback, due at one time or not at all. Timers due together fire in the order they were made."""

    __slots__ = ("callback", "due", "order")
    _made = count()

    def __init__(self, callback: Callable[[], None]) -> None:
        self.callback = callback
        self.due = inf
        self.order = next(self._made)

    def cancel(self) -> None:
        self.due = inf


class Waiter(Protocol):
    """Whatever waits for items, room or fluid. Waking it for nothing is harmless; failing to wake it is a bug."""

    timer: Timer


class Schedule:
    """Time is in ticks, and work may end between two of them, so that no rate suffers from rounding."""

    __slots__ = ("_heap", "_woken", "now")

    def __init__(self) -> None:
        self.now = 0.0
        # Moving or cancelling a timer leaves its old entry here, to be skipped when it comes up.
        self._heap: list[tuple[float, int, Timer]] = []
        self._woken: deque[Waiter] = deque()

    def set(self, timer: Timer, due: float) -> None:
        if due != timer.due:
            timer.due = due
            heappush(self._heap, (due, timer.order, timer))

    def set_by(self, timer: Timer, due: float) -> None:
        """Has the timer fire at `due`, unless it is to fire sooner."""
        if due < timer.due:
            timer.due = due
            heappush(self._heap, (due, timer.order, timer))

    def wake(self, waiter: Waiter) -> None:
        self._woken.append(waiter)

    def wake_all(self, waiters: dict[Waiter, None]) -> None:
        """Wakes a waiting list as soon as the present event is over, and empties it."""
        self._woken.extend(waiters)
        waiters.clear()

    def next_due(self) -> float:
        heap = self._heap
        while heap and heap[0][0] != heap[0][2].due:
            heappop(heap)
        return heap[0][0] if heap else inf

    def run_until(self, end: float) -> None:
        heap, woken = self._heap, self._woken
        while True:
            while woken:
                woken.popleft().timer.callback()
            if not heap or heap[0][0] > end:
                break
            due, _, timer = heappop(heap)
            if timer.due == due:
                self.now = due
                timer.due = inf
                timer.callback()
        self.now = float(end)
