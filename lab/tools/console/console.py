"""The console's seat, and the steps played on it."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from lab.games.factorio.wire import MAX_CODE_LENGTH
from lab.seat import ForkServer, Seat, SeatLost, StepOutcome
from lab.tools.console.opening import Opening, RecordedStep
from tournament.errors import HostFault, LabError


@dataclass(frozen=True)
class Turn:
    move: RecordedStep
    outcome: StepOutcome
    run_seconds: float
    has_entities: bool  # in its outcome. Those of a step on the way to another are not worth the wait.


class Console:
    """The engine is deterministic, so the turns are the whole state.

    A seat that is missing, after an undo, a cancelled call or a fault, is made again by playing them on a new one.
    """

    def __init__(self, *, confined: bool = True) -> None:
        self.opening = Opening()
        self.turns: list[Turn] = []
        self.seat: Seat | None = None  # the latest, which may be closed
        self.rebuilt = 0  # how many of the turns the seat has played
        self.on_progress: Callable[[], None] = lambda: None
        self._inherited: deque[RecordedStep] = deque()  # the opening's moves that are still to be played
        self._confined = confined
        self._in_step = False
        self._forks: ForkServer | None = None
        self._running = AsyncExitStack()
        self._busy, self._launching = asyncio.Lock(), asyncio.Lock()

    @property
    def moves(self) -> list[RecordedStep]:
        return [*(turn.move for turn in self.turns), *self._inherited]

    @property
    def drift(self) -> tuple[float, float] | None:
        """The recorded score and ours, if the opening's moves turned out differently here."""
        recorded, count = self.opening.score, len(self.opening.moves)
        if recorded is None or len(self.turns) != count or tuple(self.moves) != self.opening.moves:
            return None
        score = self.turns[-1].outcome.score
        return None if score == recorded else (recorded, score)

    def start(self, opening: Opening) -> None:
        """Like `undo`, this takes effect at once. Cancel any call in progress first."""
        self.opening, self.turns, self._inherited = opening, [], deque(opening.moves)
        self._in_step = False

    def undo(self) -> RecordedStep:
        if self._inherited:
            return self._inherited.pop()
        if not self.turns:
            raise LabError("There is no step to take back.")
        self._in_step = False
        return self.turns.pop().move

    async def warm_up(self) -> ForkServer:
        """Have FLE load meanwhile, for a seat that may be asked for."""
        async with self._launching:
            if not self._forks:
                self._forks = await self._running.enter_async_context(ForkServer())
                self._forks.keep_to_one_core()
        return self._forks

    async def catch_up(self) -> None:
        """Bring the seat to where the next program will run. `run` does so itself."""
        async with self._busy:
            await self._catch_up()

    async def run(self, code: str) -> Turn:
        if len(code) > MAX_CODE_LENGTH:
            raise LabError(f"A program may have at most {MAX_CODE_LENGTH:,} characters. Split it into steps.")
        async with self._busy:
            self.turns.append(await self._play(await self._catch_up(), RecordedStep(code)))
            return self.turns[-1]

    async def close(self) -> None:
        if self.seat:
            self.seat.close()
        await self._running.aclose()

    async def _catch_up(self) -> Seat:
        seat = self.seat if self.seat and self._in_step else await self._new_seat()
        while self.rebuilt < len(self.turns):
            self.on_progress()
            await self._play(seat, self.turns[self.rebuilt].move, with_entities=False)
        while self._inherited:
            self.on_progress()
            self.turns.append(await self._play(seat, self._inherited[0], with_entities=len(self._inherited) == 1))
            self._inherited.popleft()
        self.on_progress()
        return seat

    async def _new_seat(self) -> Seat:
        if self.seat:
            self.seat.close()
        self.rebuilt = 0
        forks = await self.warm_up()
        try:
            self.seat = await forks.open_seat(replace(self.opening.spec, confined=self._confined))
        except SeatLost as error:
            raise HostFault(f"The console's world did not start: {error}") from None
        self._in_step = True
        return self.seat

    async def _play(self, seat: Seat, move: RecordedStep, with_entities: bool = True) -> Turn:
        began, self._in_step = time.monotonic(), False  # until the seat answers
        try:
            if move.code is None:
                outcome = await seat.skip(move.think_seconds, with_entities=with_entities)
            else:
                outcome = await seat.run(move.code, move.think_seconds, with_entities=with_entities)
        except SeatLost as error:
            raise HostFault(f"The console lost its world: {error}. Your steps are kept; run again.") from None
        self._in_step = True
        self.rebuilt += 1
        # An observation is large, and only a policy reads it.
        return Turn(move, replace(outcome, observation_json=""), time.monotonic() - began, with_entities)
