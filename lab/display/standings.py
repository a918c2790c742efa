"""The columns of the standings, and what a reader must know to trust them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lab.display.text import counted, number, plain
from tournament.records import Plan, Standing


class Column(NamedTuple):
    title: str
    cell: Callable[[Standing], str]
    alarming: bool = False  # any value but 0 needs attention

    def style(self, row: Standing) -> str:
        return "red" if self.alarming and self.cell(row) != "0" else ""


def columns(plan: Plan, rows: Sequence[Standing]) -> list[Column]:
    """Most important first. Counts of rare trouble appear only when there is some."""
    trouble = [
        Column("Failures", lambda row: str(row.policy_failures), alarming=True),
        Column("Unreliable", lambda row: str(row.unreliable), alarming=True),
        Column("Faults", lambda row: str(row.faults), alarming=True),
        Column("Noops", lambda row: str(row.noop_steps), alarming=True),
    ]
    return [
        Column("#", lambda row: number(row.rank)),
        Column("Player", lambda row: plain(row.name)),
        Column("Mean", lambda row: number(row.mean)),
        Column("W-D-L", lambda row: f"{row.wins}-{row.draws}-{row.losses}"),
        Column("Errors", lambda row: str(row.error_steps), alarming=True),
        *(column for column in trouble if any(column.cell(row) != "0" for row in rows)),
        Column("Episodes", lambda row: str(row.episodes)),
        *(_task_column(task) for task in plan.references if len(plan.references) > 1),
    ]


def notes(plan: Plan, rows: Sequence[Standing]) -> Iterator[str]:
    played = sum(row.episodes for row in rows) // len(plan.matches[0].players)
    seeds = len({fixture.seed for fixture in plan.matches})
    scope = [", ".join(plan.references), f"world {plan.world}", counted(seeds, "seed")]
    yield plain(f"{plan.name}: {played:,} of {counted(len(plan.matches), 'match', 'matches')} on {', '.join(scope)}.")
    if len(plan.references) > 1:
        scales = ", ".join(f"{task} {number(scale)}" for task, scale in plan.references.items())
        yield plain(f"Mean is of each task's score over its reference ({scales}).")
    if seeds == 1:
        yield "One seed is one sample of timing luck: play more rounds before trusting a small gap."
    if any(row.policy_failures for row in rows):
        yield "Failures: the policy's own code raised or exited. The app shows each traceback."
    if any(row.unreliable for row in rows):
        yield "Unreliable: episodes whose score may not hold in the league. The app says why."
    if any(row.faults for row in rows):
        yield "Faults: matches that the host spoilt. They are not scored; resuming plays them again."


def _task_column(task: str) -> Column:
    return Column(plain(task), lambda row: number(row.tasks.get(task)))
