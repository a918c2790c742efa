"""A run's cap on calls to models, and on their tokens.

The ledger is a locked file in the run folder, so the cap holds across matches, processes and resumes.
"""

import fcntl
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from tournament.concurrency import write_in_thread
from tournament.errors import LabError
from tournament.records import Limits


class Entry(Struct, frozen=True):
    """With `calls`, a request to make a call. Without, a correction of the tokens, or a block on the player."""

    player: str
    calls: int = 0
    tokens: int = 0
    bar: str = ""  # why its later calls must be refused, such as a rejected key


class Refusal(Struct, frozen=True):
    cause: Literal["budget", "http"]
    detail: str


Budget = Callable[[Entry], Awaitable[Refusal | None]]


async def unlimited(entry: Entry) -> None:
    """The budget of a match that belongs to no run."""


class _Spending(Struct):
    calls: int = 0
    tokens: int = 0  # with those reserved for calls under way
    barred: dict[str, str] = {}


@dataclass(frozen=True)
class Ledger:
    file: Path
    limits: Limits

    async def enter(self, entry: Entry) -> Refusal | None:
        """A `Budget`."""
        return await write_in_thread(self._enter, entry)

    def unblock_players(self) -> None:
        """A run that is started again may have a new key."""
        if self.file.exists():
            with self._opened() as spent:
                spent.barred.clear()

    def _enter(self, entry: Entry) -> Refusal | None:
        with self._opened() as spent:
            if entry.calls and (refusal := self._refusal(entry, spent)):
                return refusal
            spent.calls += entry.calls
            spent.tokens = max(spent.tokens + entry.tokens, 0)
            if entry.bar:
                spent.barred[entry.player] = entry.bar
        return None

    def _refusal(self, entry: Entry, spent: _Spending) -> Refusal | None:
        if entry.player in spent.barred:
            return Refusal("http", spent.barred[entry.player])
        for kind in ("calls", "tokens"):
            if getattr(spent, kind) + getattr(entry, kind) > (limit := getattr(self.limits, kind)):
                fix = f"Raise max_model_{kind} in the config, or pass --max-model-{kind}."
                unit = kind.removesuffix("s") if limit == 1 else kind
                return Refusal("budget", f"Another call would pass the run's cap of {limit:,} {unit}. {fix}")
        return None

    @contextmanager
    def _opened(self) -> Iterator[_Spending]:
        try:
            with os.fdopen(os.open(self.file, os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                before = file.read()
                spent = msgspec.json.decode(before or b"{}", type=_Spending)
                yield spent
                file.seek(0)
                file.write(msgspec.json.encode(spent).ljust(len(before)))  # one write, so a kill cannot leave half
        except OSError as error:
            raise LabError(f"Cannot write to {self.file}: {error.strerror}.") from None
        except msgspec.DecodeError as error:
            raise LabError(f"{self.file} is damaged ({error}). Delete it to count from zero.") from None
