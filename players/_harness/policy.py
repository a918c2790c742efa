"""What a policy is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

from players.clock import running_time

Json = dict[str, Any]


class Policy(ABC):
    """Answers each observation with a Python program for FLE's agent API."""

    _answer_by = math.inf  # set by the harness at each step

    def on_welcome(self, welcome: Json) -> None:  # noqa: B027 (optional)
        """Receive the episode's parameters. Called again after each reconnect."""

    @abstractmethod
    def program(self, step: int, observation: Json) -> str:
        """Return the program to run for this step."""

    def on_done(self, result: Json) -> None:  # noqa: B027 (optional)
        """Receive the results of all seats."""

    def seconds_left(self) -> float:
        """How long `program` may still take before the harness answers `pass` for it."""
        return self._answer_by - running_time()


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
