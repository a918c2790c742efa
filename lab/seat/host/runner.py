"""Running programs in the program process. It is untrusted: only its report of its own output is used."""

import signal
import socket
from dataclasses import dataclass, replace

from lab.process.channel import Message
from lab.seat.host.process import ProcessFailed, ProgramProcess
from lab.seat.host.program_world import ProgramWorld
from lab.seat.messages import ANSWER, COMMAND, NOTHING, REFUSAL, REPLY
from lab.seat.types import (
    LEAGUE_TIMEOUT_OUTPUT,
    MOST_WARNINGS,
    OUT_OF_MEMORY_EXIT_CODE,
    OUTPUT_LIMIT,
    TRACEBACK_LIMIT,
    WARNING_LIMIT,
    SeatLost,
    SeatSpec,
    TimeoutCause,
)
from lab.seat.world import Clock

# The program process keeps its own real-time limit. This far looser one is for when that fails,
# and leaves room for a busy machine. A server's world runs on meanwhile, so there it is tight.
_WAIT_FACTOR = 4
_WAIT_EXTRA_SECONDS = 30
_SERVER_GRACE_SECONDS = 5
_MOST_ERROR_LINES = 50
_SEAT_BUSY = "This program never started, since an earlier one that timed out was still running."


@dataclass(frozen=True)
class ProgramResult:
    output: str
    raised: str = ""  # the name of the exception's class
    timeout_cause: TimeoutCause | None = None
    process_lost: bool = False
    replaced_score: bool = False
    replaced_sleep: bool = False  # by this program or an earlier one
    runs_on: bool = False  # it timed out, and was not stopped
    refused: bool = False  # the gate stopped a command
    warnings: tuple[str, ...] = ()  # about what FLE did in silence
    traceback: str = ""
    error_lines: tuple[int, ...] = ()

    @property
    def timed_out(self) -> bool:
        return self.timeout_cause is not None

    @property
    def error(self) -> bool:
        return bool(self.raised) or self.timed_out or self.process_lost or self.refused


class Runner:
    """Runs a seat's programs one after another, in a new process whenever one is lost."""

    def __init__(
        self,
        requests: socket.socket,
        spec: SeatSpec,
        world: ProgramWorld,
        clock: Clock,
        initial_score: float,
        saveable: bool,
    ):
        self._requests, self._world, self._clock = requests, world, clock
        self._timeout = spec.program_timeout_seconds
        self._seconds_to_wait = self._timeout * _WAIT_FACTOR + _WAIT_EXTRA_SECONDS
        self._saveable = saveable
        self._on_wall_clock = spec.server is not None
        self._setup = {  # Never the whole spec, which holds the server's password.
            "seed": spec.seed,
            "game_speed": spec.game_speed,
            "timeout_seconds": self._timeout,
            "fast": spec.fast,
            "confined": spec.confined,
            "copies_variables": saveable and spec.confined,  # No unconfined process may load a program's pickle.
            "on_wall_clock": self._on_wall_clock,
            "initial_score": initial_score,
        }
        self._process = ProgramProcess(requests, self._setup, saveable)
        # FLE keeps its own note of where the character is. An error can come between a walk and that note.
        self._knows_position = False
        self.unanswered: tuple[object, str] | None = None  # the latest request of a program that runs on

    def run(self, step: int, code: str, character: dict[str, float]) -> ProgramResult:
        world = self._world
        world.begin_step()
        printed: list[str] = []
        self._process.seconds_left = self._seconds_to_wait
        try:
            run = self._finish_earlier_program() or self._start(step, code, character, printed)
        except ProcessFailed as failure:
            run = replace(self._give_up(printed, isinstance(failure.__cause__, TimeoutError)), traceback=str(failure))
        world.wait_for_actions()
        world.charge_closing_score()
        if world.timeout_cause and not run.timed_out:
            output = _ending_in(run.output, self._timeout_notice("stopped"))
            run = replace(run, timeout_cause=world.timeout_cause, output=output)
        if world.refusal and world.refusal not in run.output:
            run = replace(run, output=_ending_in(run.output, f"PermissionError: {world.refusal}"))
        warnings = (*run.warnings, *world.take_warnings())
        if run.timed_out:  # However the time ran out, the step takes all of it.
            world.wait_for_deadline()
            if world.runs_on:
                run = replace(run, output=LEAGUE_TIMEOUT_OUTPUT, traceback="", error_lines=())
        self._process.end_program(is_repeatable=run.timeout_cause != "real_time")
        self._knows_position = not (run.timed_out or run.process_lost or world.refusal)
        return replace(run, refused=bool(world.refusal), warnings=warnings)

    def forget_position(self) -> None:
        """The character may have been moved between two programs."""
        self._knows_position = False

    def replace_process(self) -> None:
        """Call it after a run with `process_lost`."""
        self._process = ProgramProcess(self._requests, self._setup, self._saveable)

    def prepare_to_save(self) -> bool:
        """Whether a pickle of this could `resume`."""
        try:
            return self._process.prepare_to_save(is_between_programs=not self.unanswered)
        except ProcessFailed:
            raise SeatLost("the program's process failed to copy its variables") from None

    @property
    def programs_to_run_again(self) -> int:
        """By `resume`: the latest so many, whose variables have no copy."""
        return self._process.programs_since_copy

    def resume(self) -> None:
        """Start a process as of `prepare_to_save`, for a copy of this runner."""
        self._process.resume(self._seconds_to_wait)

    def reload_variables(self) -> bool:
        """In place of `resume`, once a fork of this runner has used the process. Returns whether that worked."""
        return self._process.reload()

    def after_fork(self) -> None:
        self._process.start_timer()

    def _finish_earlier_program(self) -> ProgramResult | None:
        """Let one that timed out run on. Returns this step's result if that leaves no room for its own program."""
        world = self._world
        if not world.runs_on:
            return None
        world.finish_wait()
        if self.unanswered:
            (request, text), self.unanswered = self.unanswered, None
            self._converse(request, text, [], last_line=0)
            self._knows_position = True  # The world's latest observation is older than its walks.
        if world.timeout_cause or world.refusal:
            return ProgramResult("", timeout_cause=world.timeout_cause, warnings=(_SEAT_BUSY,))
        return None

    def _start(self, step: int, code: str, character: dict[str, float], printed: list[str]) -> ProgramResult:
        position = None if self._knows_position else character
        request, text = self._exchange({"do": "run", "step": step, "now": self._clock.now, "position": position}, code)
        return self._converse(request, text, printed, last_line=len(code))

    def _converse(self, request: object, text: str, printed: list[str], last_line: int) -> ProgramResult:
        world = self._world
        room, told_to_stop = OUTPUT_LIMIT, False
        cause: TimeoutCause | None = None
        while True:
            answer = None
            match request:
                case (bytes(action), float(seconds), int(statements), int(calls)) if seconds >= 0 and not told_to_stop:
                    if statements or calls:
                        world.charge_evaluator(statements, calls)
                    if seconds:
                        world.sleep(seconds, is_for_looking=action == COMMAND)
                    if world.runs_on and world.timeout_cause == "simulated_time":
                        self.unanswered = (action, 0.0, 0, 0), text
                        return ProgramResult("", timeout_cause="simulated_time", runs_on=True)
                    if action == COMMAND and not (seconds and world.timeout_cause):
                        answer = world.command(text)
                case {"do": "print"}:
                    if room > 0:
                        printed.append(text)
                        room -= len(text) + 1
                    request, text = self._exchange(None)
                    continue
                case {
                    "do": "end",
                    "raised": str(raised),
                    "timed_out": bool(timed_out),
                    "evaluated": [int(statements), int(calls)],
                    "replaced_score": bool(replaced_score),
                    "replaced_sleep": bool(replaced_sleep),
                    "warnings": list(warnings),
                    "traceback": str(traceback),
                    "error_lines": list(lines),
                } if 0 <= statements < 2**64 and 0 <= calls < 2**64:
                    world.charge_evaluator(statements, calls)
                    return ProgramResult(
                        output=text[:OUTPUT_LIMIT],
                        raised=raised[:100],
                        timeout_cause=(cause or "real_time") if timed_out else None,
                        replaced_score=replaced_score,
                        replaced_sleep=replaced_sleep,
                        warnings=tuple(str(warning)[:WARNING_LIMIT] for warning in warnings[:MOST_WARNINGS]),
                        traceback=traceback[-TRACEBACK_LIMIT:],
                        error_lines=tuple(
                            n for n in lines[:_MOST_ERROR_LINES] if type(n) is int and 0 < n <= last_line
                        ),
                    )
                case _:
                    raise ProcessFailed
            cause = world.timeout_cause
            if world.runs_on and cause == "simulated_time":
                cause = None
            told_to_stop = bool(cause or world.refusal)
            kind = REFUSAL if world.refusal else NOTHING if answer is None else ANSWER
            reply = REPLY.pack(self._clock.now, bool(cause), kind)
            request, text = self._exchange(reply, world.refusal or answer or "")

    def _exchange(self, message: Message | bytes | None, body: str = "") -> tuple[object, str]:
        if self._on_wall_clock:  # However late the server's last answer was, the process has time to stop.
            left = self._world.seconds_left + _SERVER_GRACE_SECONDS
            self._process.seconds_left = min(self._process.seconds_left, left)
        return self._process.exchange(message, body)

    def _give_up(self, printed: list[str], unresponsive: bool) -> ProgramResult:
        exit_code = self._process.end()
        timed_out = unresponsive or self._world.timeout_cause or exit_code == -signal.SIGPROF
        if timed_out:
            cause = self._timeout_notice("killed")
        else:
            cause = f"Error: the program's process ended ({_describe(exit_code)})"
        notice = f"{cause}. All variables and functions are lost; the world is as the program left it."
        output = _ending_in("\n".join(printed), notice)
        return ProgramResult(output, timeout_cause="real_time" if timed_out else None, process_lost=True)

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
