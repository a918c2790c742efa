"""What approves each call before it is made. In the lab that is the run's budget, which all its matches share."""

from typing import Protocol


class Meter(Protocol):
    async def reserve(self, tokens: int) -> None:
        """Set aside one call and this many tokens, or raise ModelFailure."""

    async def refund(self, tokens: int) -> None:
        """Give back the tokens that a call did not use. Negative if it used more."""

    async def bar(self, detail: str) -> None:
        """Refuse this player's later calls, in every match: its key or model was rejected."""


class Unmetered:
    """Outside the lab there is no run, and so no cap but the episode's steps."""

    async def reserve(self, tokens: int) -> None:
        pass

    async def refund(self, tokens: int) -> None:
        pass

    async def bar(self, detail: str) -> None:
        pass
