"""Finds what went wrong in a policy's output. Reading the output works whichever harness wrote it."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path

from lab.policy.sources import python_policy
from lab.policy.startup_timeout import TIMEOUT_SECONDS
from tournament.config.model import Player
from tournament.events import PolicyFailed

LAST_LINES = 20

_HEADER = r"(?:  \+ Exception Group )?Traceback \(most recent call last\):\n"
_CHAINED = rf"(?:another exception occurred|the following exception):\n\n{_HEADER}"
# A traceback runs through its chained causes to the next one, or to the harness's line about it.
_FAILURE = re.compile(
    rf"(?P<traceback>{_HEADER}(?:{_CHAINED}|  \| .*\n|(?!{_HEADER}|\[harness\] )(?s:.))*+)"
    r"(?:\[harness\] (?P<verdict>.*))?"
    r"|\[harness\] (?P<remark>.*)"
)
_FRAME = re.compile(r'File ".*", line \d+|^[\w.]+(?:Error|Exception)\b', re.MULTILINE)


@dataclass(frozen=True)
class Failure:
    message: str
    traceback: str = ""

    @property
    def identity(self) -> tuple[str, ...]:
        """The same for one bug at every step, whatever values its message quotes."""
        return tuple(_FRAME.findall(self.traceback)) or (self.message,)

    def as_event(self, match: str, seat: int, step: int | None, log: Path, fatal: bool) -> PolicyFailed:
        return PolicyFailed(match=match, seat=seat, step=step, log=str(log), fatal=fatal, **vars(self))


def find_failures(output: str) -> list[Failure]:
    if "Traceback" not in output and "[harness]" not in output:
        return []
    return [
        Failure(
            found["verdict"] or found["remark"] or "the policy printed a traceback",
            (found["traceback"] or "").rstrip(),
        )
        for found in _FAILURE.finditer(output)
    ]


def explain_exit(player: Player, returncode: int, connected: bool, output: str) -> Failure:
    if returncode < 0:
        how = f"was killed by signal {-returncode} ({signal.strsignal(-returncode)})"
    else:
        how = f"exited with code {returncode}"
    message = f"the policy's process {how}" + ("" if connected else " before it connected")
    if returncode == 0 and not connected and (name := _policy_never_started(player)):
        fix = f'End the file with `if __name__ == "__main__": main_for({name})`'
        message = f"the policy never calls main_for, so it exited without playing. {fix}"
    return Failure(message, end_of(output))


def end_of(output: str) -> str:
    """Its last traceback, or else its last lines."""
    tracebacks = [failure.traceback for failure in find_failures(output) if failure.traceback]
    return tracebacks[-1] if tracebacks else _last_lines(output)


def explain_hang(output: str) -> Failure:
    problem = f"the policy had not connected after {TIMEOUT_SECONDS:g} s, and was killed."
    fix = "If it needs longer to start, set player_connect_timeout_seconds under [rules] to 300"
    return Failure(f"{problem} {fix}", _last_lines(output))


def _last_lines(output: str) -> str:
    return "\n".join(output.rstrip().splitlines()[-LAST_LINES:])


def _policy_never_started(player: Player) -> str | None:
    """The name to give `main_for`, if this is a Python policy with no call of it."""
    policy = python_policy(player)
    if not (policy and (file := policy.main_file) and file.is_file()):
        return None
    source = file.read_text(errors="replace")
    if re.search(r"^[^#\n]*\bmain_for\(", source, re.MULTILINE):
        return None
    classes = re.findall(r"^class (\w+)\(.*Policy", source, re.MULTILINE)
    return classes[-1] if classes else "MyPolicy"
