"""What a policy is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


class Policy(ABC):
    """Answers each observation with a Python program for FLE's agent API."""

    def on_welcome(self, welcome: Json) -> None:  # noqa: B027 (optional)
        """Receive the episode's parameters. Called again after each reconnect."""

    @abstractmethod
    def program(self, step: int, observation: Json) -> str:
        """Return the program to run for this step."""

    def on_done(self, result: Json) -> None:  # noqa: B027 (optional)
        """Receive the results of all seats."""


class FunctionPolicy(Policy):
    """A policy made from a function of `(step, observation)`."""

    def __init__(self, fn: Callable[[int, Json], str]) -> None:
        self.fn = fn

    def program(self, step: int, observation: Json) -> str:
        return self.fn(step, observation)
