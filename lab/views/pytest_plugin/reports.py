"""What a failing test shows of a seat."""

from contextlib import suppress
from textwrap import indent

from lab.api import PlayedMatch, PlayedSeat, Run, World
from lab.replay.output import beside, readable
from lab.text import number, plain
from lab.views.text.steps import LogEntry, add_event, headline
from tournament.events import GameEvent

_LOG_LINES = 40
_WORLD_STEPS = 10


def weakest_episode(run: Run, player: str) -> str:
    """The player's episode with the most trouble, or else its lowest score."""
    episodes = [(match, match.names.index(player)) for match in run.matches if player in match.names]
    if not episodes:
        return ""

    def strength(episode: tuple[PlayedMatch, int]) -> tuple[int, int, float]:
        match, seat = episode
        outcome = match.outcomes[seat]
        troubled = outcome.error_steps + outcome.noop_steps
        return -outcome.policy_failures, -troubled, outcome.score / run.plan.references[match.task]

    match, seat = min(episodes, key=strength)
    return plain(f"Its weakest episode, in {match!r}:\n") + seat_report(match.seats[seat])


def world_report(world: World) -> str:
    """The latest steps: each program's first line, and what came of it."""
    lines = []
    for step in world.steps[-_WORLD_STEPS:]:
        first, more, _ = step.code.strip().partition("\n")
        lines += [f"Step {step.number}, score {number(step.score)}: {first[:100]}{' …' * bool(more)}"]
        lines += [indent(str(step), "    ")] * bool(str(step))
    return plain("\n".join(lines))


def seat_report(seat: PlayedSeat) -> str:
    """A line for each step, the first program that failed, and the end of the policy's log."""
    steps: list[LogEntry] = []
    events: list[GameEvent] = [*seat.failures, *seat.steps]
    for event in sorted(events, key=lambda event: event.step or 0):
        add_event(steps, event)
    lines = [f"{step.number:>4} {number(step.score):>9}  {headline(step).plain}" for step in steps]
    if failed := next((step for step in seat.steps if step.error), None):
        program, output = failed.traceback or failed.code.strip(), beside(failed.traceback, failed.output)
        lines += ["", f"Program of step {failed.step}:", program, "", "Output:", readable(output)]
    with suppress(OSError):
        printed = seat.log.read_text(encoding="utf-8", errors="replace").splitlines()
        lines += ["", f"Log ({seat.log}):", *(printed[-_LOG_LINES:] or ["(empty)"])]
    return plain("\n".join(lines))
