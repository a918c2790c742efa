"""The world as a program meets it: through the gate, with time charged for actions, until the step's deadline."""

from collections.abc import Callable

from lab.engine import Engine
from lab.seat.gate import Command, CommandRefused, admit
from lab.seat.host.action_time import SCORING_ACTIONS, ActionTimeDebt
from lab.seat.host.fle_bugs import FleBugs
from lab.seat.host.time_overrun import TimeOverrun
from lab.seat.host.work_limit import WorkLimit
from lab.seat.types import SeatSpec, TimeoutCause
from lab.seat.world import Clock, SeatWorld, TimedLink

# FLE keeps every path for good, though its tools use only the latest.
_FORGET_PATHS = "/sc global.paths = {}"
_TOO_MUCH_WORK = (
    "The program's commands gave the engine more work than its time limit allows. Searches of a large area and "
    "paths over a long way cost the most: avoid repeating them in a loop."
)


class ProgramWorld:
    def __init__(self, spec: SeatSpec, world: SeatWorld, clock: Clock, read_score: Callable[[], float]):
        self._world, self._clock, self._link = world, clock, TimedLink(world, clock)
        self._read_score = read_score
        self._timeout = spec.program_timeout_seconds
        self.action_time = ActionTimeDebt(world, spec.game_speed)
        self.overrun = TimeOverrun(self._timeout)
        self._fle_bugs = FleBugs(world)
        # A server's work takes real time, which its clock counts.
        self._work = WorkLimit(world, self._timeout) if isinstance(world, Engine) else None
        self.begin_step()

    def begin_step(self) -> None:
        self.refusal = ""  # why the gate stopped a command
        self.actions: set[str] = set()  # that the step's commands have named
        self._began = self._clock.now
        self._deadline = self._began + self._timeout
        self.action_time.begin_step()
        if self._work:
            self._work.begin_step()

    def end_step(self, score: float) -> None:
        """Note how long the step would have taken had it waited for all its actions, and the score that it reached."""
        debt = self.action_time
        unpaid = 0 if debt.owed_for == "sleep" else debt.seconds_owed  # A sleep pays nothing in advance.
        # A walk pays only in the steps that follow.
        self.overrun.note_score(score, self._seconds_used + (unpaid if debt.owed_for in SCORING_ACTIONS else 0))
        self.overrun.end_step(self._seconds_used + unpaid)

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - self._clock.now, 0)

    @property
    def timeout_cause(self) -> TimeoutCause | None:
        if self._work is None:
            return None if self.seconds_left else "real_time"
        return self._work.exceeded or (None if self.seconds_left else "simulated_time")

    def command(self, text: str) -> str | None:
        """The world's answer. None too for a command that is refused, or that comes after the deadline."""
        try:
            command = admit(text)
            self.action_time.before(command)
        except CommandRefused as refusal:
            self.refusal = str(refusal)
            return None
        if command.action:  # FLE's client asks for the count of ticks before it waits.
            self.actions.add(command.action)
            self.wait_for_actions()
        if self.timeout_cause:
            return None
        # Should this action overrun, the work before it still counts. Early in a step there is little to save.
        if command.action in SCORING_ACTIONS and self._seconds_used > self._timeout / 2:
            self.overrun.note_score(self._read_score(), self._seconds_used)
        self._fle_bugs.before(command)
        answer = self._send(command)
        self._fle_bugs.after(command, answer)
        self.action_time.after(command, answer)
        return answer

    def sleep(self, seconds: float) -> None:
        """Cut short at the deadline, as FLE's own wait is."""
        left = self.seconds_left
        self.action_time.pay(min(seconds, left))
        self._clock.sleep(min(seconds, left))
        if seconds >= left:
            self._deadline = min(self._deadline, self._clock.now)  # Rounding must not leave it slightly ahead.

    def wait_for_actions(self) -> None:
        if self.action_time.seconds_owed:
            self.sleep(self.action_time.seconds_owed)

    def wait_for_deadline(self) -> None:
        self.sleep(self.seconds_left)

    def take_warnings(self) -> list[str]:
        overworked = [_TOO_MUCH_WORK] if self._work and self._work.exceeded else []
        return [*self._fle_bugs.take_warnings(), *self.action_time.take_warnings(), *overworked]

    @property
    def _seconds_used(self) -> float:
        return min(self._clock.now - self._began, self._timeout) + self.action_time.seconds_skipped

    def _send(self, command: Command) -> str | None:
        if self._work is None:
            return self._link.send_command(command.text)
        if command.action == "request_path":
            self._world.command(_FORGET_PATHS)
        return self._work.run(self._link.send_command, command.text)
