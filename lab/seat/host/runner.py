"""Running programs in the program process, which is believed only about its own output."""

import signal
import socket
from dataclasses import dataclass, replace

from lab.process.channel import Message
from lab.seat.gate import Refusal, admit
from lab.seat.host.action_time import ActionTimeDebt
from lab.seat.host.process import ProcessFailed, ProgramProcess
from lab.seat.host.unearned_items import UnearnedItems
from lab.seat.types import HABIT_LIMIT, MOST_HABITS, OUT_OF_MEMORY_EXIT_CODE, OUTPUT_LIMIT, SeatSpec
from lab.seat.world import Clock, TimedLink, World

# The program process keeps its own real-time limit. This far looser one is for when that fails,
# and leaves room for a busy machine. A server's world runs on meanwhile, so there it is tight.
_PATIENCE_FACTOR = 4
_PATIENCE_EXTRA_SECONDS = 30
_SERVER_GRACE_SECONDS = 5


@dataclass(frozen=True)
class Run:
    output: str
    raised: str = ""  # the name of the exception's class
    timed_out: bool = False
    process_lost: bool = False
    replaced_score: bool = False
    refused: bool = False  # the gate stopped a command
    overdrawn_by: str | None = None  # an action that ran past the step's end by more than a whole timeout
    habits: tuple[str, ...] = ()  # warnings about what FLE did in silence

    @property
    def error(self) -> bool:
        return bool(self.raised) or self.timed_out or self.process_lost or self.refused


class Runner:
    """Runs a seat's programs one after another, in a new process whenever one is lost."""

    def __init__(self, requests: socket.socket, spec: SeatSpec, world: World, clock: Clock, initial_score: float):
        self._requests, self._clock, self._link = requests, clock, TimedLink(world, clock)
        self._toll = ActionTimeDebt(world, spec.game_speed)
        self._gifts = UnearnedItems(world)
        self._timeout = spec.program_timeout_seconds
        self._on_wall_clock = spec.server is not None
        self._deadline = 0.0
        self._refusal = ""
        self._overdrawn_by: str | None = None
        self._setup = {  # Never the whole spec, which holds the server's password.
            "seed": spec.seed,
            "game_speed": spec.game_speed,
            "timeout_seconds": self._timeout,
            "fast": spec.fast,
            "confined": spec.confined,
            "on_wall_clock": self._on_wall_clock,
            "initial_score": initial_score,
        }
        self._process = ProgramProcess(requests, self._setup)
        # FLE keeps its own note of where the character is. An error can come between a walk and that note.
        self._knows_position = False

    def run(self, code: str, character: dict[str, float]) -> Run:
        self._deadline = self._clock.now + self._timeout
        self._refusal, self._overdrawn_by = "", None
        printed: list[str] = []
        try:
            run = self._converse(code, None if self._knows_position else character, printed)
        except ProcessFailed as failure:
            run = self._give_up(printed, unresponsive=isinstance(failure.__cause__, TimeoutError))
        self._settle()
        if self._timed_out and not run.timed_out:
            run = replace(run, timed_out=True, output=_ending_in(run.output, self._timeout_notice("stopped")))
        if self._refusal and self._refusal not in run.output:
            run = replace(run, output=_ending_in(run.output, f"PermissionError: {self._refusal}"))
        if run.timed_out:  # However the time ran out, the step takes all of it.
            self._sleep_until(self._deadline)
        self._knows_position = not (run.timed_out or run.process_lost or self._refusal)
        habits = (*run.habits, *self._gifts.take_warnings(), *self._toll.take_warnings())
        return replace(run, refused=bool(self._refusal), overdrawn_by=self._overdrawn_by, habits=habits)

    def replace_process(self) -> None:
        """Call it after a run with `process_lost`."""
        self._process = ProgramProcess(self._requests, self._setup)

    @property
    def _timed_out(self) -> bool:
        return self._clock.now >= self._deadline

    def _converse(self, code: str, position: dict[str, float] | None, printed: list[str]) -> Run:
        self._process.patience = min(self._timeout * _PATIENCE_FACTOR + _PATIENCE_EXTRA_SECONDS, 1e6)
        room, told_to_stop = OUTPUT_LIMIT, False
        request, text = self._exchange({"now": self._clock.now, "position": position}, code)
        while True:
            answer = None
            match request:
                case {"do": "command"} if not told_to_stop:
                    answer = self._command(text)
                case {"do": "sleep", "seconds": float(seconds)} if seconds >= 0 and not told_to_stop:
                    self._sleep(seconds)
                case {"do": "print"}:
                    if room > 0:
                        printed.append(text)
                        room -= len(text) + 1
                    request, text = self._exchange(None)
                    continue
                case {
                    "do": "end",
                    "raised": str(raised),
                    "timed_out": bool(late),
                    "replaced_score": bool(replaced),
                    "habits": list(noticed),
                }:
                    habits = tuple(str(habit)[:HABIT_LIMIT] for habit in noticed[:MOST_HABITS])
                    return Run(text[:OUTPUT_LIMIT], raised[:100], late, replaced_score=replaced, habits=habits)
                case _:
                    raise ProcessFailed
            timed_out = self._timed_out
            told_to_stop = timed_out or bool(self._refusal)
            reply = {"now": self._clock.now, "timed_out": timed_out, "refusal": self._refusal}
            request, text = self._exchange(reply | {"answered": answer is not None}, answer or "")

    def _command(self, text: str) -> str | None:
        try:
            command = admit(text)
            self._toll.check(command)
        except Refusal as refusal:
            self._refusal = str(refusal)
            return None
        if command.action:  # FLE's client asks for the count of ticks before it waits.
            self._settle()
        if self._timed_out:
            return None
        self._gifts.before(command)
        answer = self._link.send_command(command.text)
        self._gifts.after(command, answer)
        self._toll.note(command, answer)
        overdraft = self._clock.now + self._toll.seconds_owed - self._deadline
        if overdraft > self._timeout and command.action not in (None, "sleep"):  # A sleep pays nothing in advance.
            self._overdrawn_by = command.action
        return answer

    def _settle(self) -> None:
        if self._toll.seconds_owed:
            self._sleep(self._toll.seconds_owed)

    def _sleep(self, seconds: float) -> None:
        """What an action still owes at the deadline is let off, as FLE's own wait is cut short there."""
        self._toll.pay(seconds)
        if self._clock.now + seconds < self._deadline:
            self._clock.sleep(seconds)
        else:
            self._sleep_until(self._deadline)

    def _sleep_until(self, moment: float) -> None:
        self._clock.sleep(max(moment - self._clock.now, 0))
        self._deadline = min(self._deadline, self._clock.now)  # Rounding must not leave it a hair ahead.

    def _exchange(self, message: Message | None, body: str = "") -> tuple[Message, str]:
        if self._on_wall_clock:  # However late the server's last answer was, the process has time to stop.
            left = max(self._deadline - self._clock.now, 0) + _SERVER_GRACE_SECONDS
            self._process.patience = min(self._process.patience, left)
        return self._process.exchange(message, body)

    def _give_up(self, printed: list[str], unresponsive: bool) -> Run:
        exit_code = self._process.end()
        timed_out = unresponsive or self._timed_out or exit_code == -signal.SIGPROF
        if timed_out:
            cause = self._timeout_notice("killed")
        else:
            cause = f"Error: the program's process ended ({_describe(exit_code)})"
        notice = f"{cause}. All variables and functions are lost; the world is as the program left it."
        return Run(_ending_in("\n".join(printed), notice), timed_out=timed_out, process_lost=True)

    def _timeout_notice(self, fate: str) -> str:
        return f"TimeoutError: the program ran past its limit of {self._timeout:g} seconds and was {fate}"


def _ending_in(output: str, notice: str) -> str:
    return f"{output[: OUTPUT_LIMIT - len(notice) - 1]}\n{notice}" if output else notice


def _describe(exit_code: int | None) -> str:
    if exit_code is None:
        return "cause unknown"
    if exit_code == OUT_OF_MEMORY_EXIT_CODE:
        return "out of memory"
    return f"exit code {exit_code}" if exit_code >= 0 else str(signal.strsignal(-exit_code))
