"""Where the tournament stands, and what to press next."""

from enum import Enum, auto

from rich.text import Text

from lab.display.text import counted, plain
from lab.tui.board import Board, State

_BAR_WIDTH = 12


class Activity(Enum):
    IDLE = auto()
    PLAYING = auto()
    STOPPING = auto()


def status_line(board: Board, activity: Activity) -> Text:
    total, finished, faults = len(board.matches), board.count(State.FINISHED), board.count(State.FAULTED)
    if activity is not Activity.IDLE:
        label, colour = activity.name, "blue"
    elif board.count(State.WAITING):
        label, colour = ("STOPPED", "yellow") if board.folder else ("READY", "blue")
    else:
        label, colour = "FINISHED", "red" if faults else "green"
    filled = _BAR_WIDTH * finished // total
    plan = board.plan
    seeds = plan.matches[-1].seed - plan.matches[0].seed + 1
    tasks = next(iter(plan.references)) if len(plan.references) == 1 else f"{len(plan.references)} tasks"
    return Text.assemble(
        (f" {label:^8} ", f"bold reverse {colour}"),
        " ",
        ("━" * filled, colour),
        ("─" * (_BAR_WIDTH - filled), "dim"),
        f" {finished:,}/{total:,}  ",
        (f"{counted(faults, 'fault')}  " if faults else "", "bold red"),
        (plain(plan.name), "bold"),
        plain(f" · {plan.world} · {tasks} · {counted(seeds, 'seed')}"),
        (plain(f"  {board.folder}"), "dim"),
    )


def hint(board: Board, activity: Activity) -> str:
    """What to show for a seat that has no step."""
    if activity is not Activity.IDLE:
        return "Waiting for this seat's first step…"
    waiting = board.count(State.WAITING)
    if not waiting:
        return "This seat played no step."
    invitation = f"Press s to play {counted(waiting, 'match', 'matches')}, or ? for all keys."
    if board.folder:
        return invitation
    return f"{invitation}\n\nTo enter a policy of your own:\n\n  lab tui my_player.py"
