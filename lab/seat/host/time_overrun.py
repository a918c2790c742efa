"""Which score a seat has had the time for.

FLE's actions pay out at once, so one that is still running at the deadline has paid for time that never passed. The
world keeps that, as in the league. Here the steps are laid end to end at their full length, each starting no earlier
than its own turn, and a score counts only if it falls within the time that the steps so far allow.
"""

from collections import deque


class TimeOverrun:
    def __init__(self, step_seconds: float):
        self._step_seconds = step_seconds
        self._steps = 0
        self._step_began = 0.0
        self._paid = 0.0
        self._unpaid: deque[tuple[float, float]] = deque()  # scores, each after the moment that it needs

    def note_score(self, score: float, seconds_into_step: float) -> None:
        self._unpaid.append((self._step_began + seconds_into_step, score))

    def end_step(self, full_seconds: float) -> None:
        self._steps += 1
        allowed = self._steps * self._step_seconds
        self._step_began = max(self._step_began + full_seconds, allowed)
        while self._unpaid and round(self._unpaid[0][0] - allowed, 6) <= 0:
            _, self._paid = self._unpaid.popleft()

    def paid_score(self, score: float) -> float | None:
        """What counts in place of the present score, or None if all of it does."""
        return self._paid if self._unpaid and self._paid < score else None
