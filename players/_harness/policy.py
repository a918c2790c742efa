"""What a policy is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar
from numbers import Real
from typing import Any, Self

from players._harness.step_timer import StepTimer

Json = dict[str, Any]

# Of the call that this thread is in. It reaches a policy inside another, and stays with a call that has overrun.
current_timer: ContextVar[StepTimer | None] = ContextVar("current_timer", default=None)


class Policy(ABC):
    """Answers each observation with a Python program for FLE's agent API."""

    _timer: StepTimer | None = None  # set by the harness at each step, for the policy's own threads

    def on_welcome(self, welcome: Json) -> None:  # noqa: B027 (optional)
        """Receive the episode's parameters. Called again after each reconnect."""

    @abstractmethod
    def program(self, step: int, observation: Json) -> str:
        """Return the program to run for this step."""

    def on_done(self, result: Json) -> None:  # noqa: B027 (optional)
        """Receive the results of all seats."""

    def seconds_left(self) -> float:
        """How long `program` may still take before the harness answers `pass` for it."""
        timer = current_timer.get() or self._timer
        return timer.seconds_left() if timer else math.inf

    def wait(self, seconds: float) -> float:
        """Let the world run before this step's program does: for real in the league, and at no cost in the lab.

        Returns the seconds waited: fewer if the deadline or the episode's budget is near, and 0 outside a step.
        """
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) >= 0:
            raise ValueError(f"wait() takes a number of seconds that is 0 or more, not {seconds!r}")
        timer = current_timer.get() or self._timer
        return timer.wait(float(seconds)) if timer else 0.0


class Decided(str):
    """A program, with the record of how a model decided on it. The lab shows that beside the step."""

    decision: Json

    def __new__(cls, code: str, decision: Json) -> Self:
        program = super().__new__(cls, code)
        program.decision = decision
        return program


class FunctionPolicy(Policy):
    """A policy made from a function of `(step, observation)`."""

    def __init__(self, fn: Callable[[int, Json], str]) -> None:
        self.fn = fn

    def program(self, step: int, observation: Json) -> str:
        return self.fn(step, observation)
