"""The columns of the standings, and what a reader must know to trust them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lab.text import counted, number, percent, plain
from tournament.records import HeadToHead, Plan, Standing

MAX_CROSS_TABLE_PLAYERS = 16
NOT_APART = "Cannot be told apart from"
_MOST_NAMES = 3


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
        Column("Strikes", lambda row: percent(row.strike_rate), alarming=True),
        Column("Fallbacks", lambda row: percent(row.fallback_rate), alarming=True),
    ]
    tested = any(row.ci_low is not None for row in rows)
    return [
        Column("#", lambda row: number(row.rank)),
        Column("Player", lambda row: plain(row.name)),
        Column("Mean", lambda row: number(row.mean)),
        *[Column("Model", _model)] * any(row.model_calls or row.never_asked for row in rows),
        *[Column("95% interval", _interval)] * tested,
        Column("W-D-L", _record),
        Column("Errors", lambda row: percent(row.error_rate), alarming=True),
        *(column for column in trouble if any(column.cell(row) != "0" for row in rows)),
        Column("Episodes", lambda row: str(row.episodes)),
        *(_task_column(task) for task in plan.references if len(plan.references) > 1),
        *[Column(NOT_APART, _not_apart)] * any(row.not_apart_from for row in rows),
    ]


def cross_columns(rows: Sequence[Standing], prefix: str = "vs ") -> list[Column]:
    """Each player's record against each rival. Empty where that would add nothing, or be too wide to read."""
    if not (2 < len(rows) <= MAX_CROSS_TABLE_PLAYERS and any(row.versus for row in rows)):
        return []
    return [Column("Player", lambda row: plain(row.name)), *(_rival_column(row.name, prefix) for row in rows)]


def notes(plan: Plan, rows: Sequence[Standing]) -> Iterator[str]:
    played = sum(row.episodes for row in rows) // len(plan.matches[0].players)
    seeds = len({fixture.seed for fixture in plan.matches})
    scope = [", ".join(plan.references), f"world {plan.world}", counted(seeds, "seed")]
    yield plain(f"{plan.name}: {played:,} of {counted(len(plan.matches), 'match', 'matches')} on {', '.join(scope)}.")
    if len(plan.references) > 1:
        scales = ", ".join(f"{task} {number(scale)}" for task, scale in plan.references.items())
        yield plain(f"Mean is of each task's score over its reference ({scales}).")
    if seeds == 1:
        yield "One seed is one sample of timing luck, so there are no intervals. Play more --rounds to trust a gap."
    elif any(row.not_apart_from for row in rows):
        yield f"{NOT_APART}: on these seeds, the gap to those players could be luck."
    elif sum(row.not_apart_from is not None for row in rows) > 1:
        yield "Compared seed by seed, each player can be told apart from the others."
    if any(row.fallback_steps for row in rows):
        yield "Fallbacks: the share of steps on which a stand-in replied for the policy."
    if silent := [row.name for row in rows if row.never_asked]:
        yield plain(f"{', '.join(silent)} never asked a model, so the score is that of a scripted fallback.")
    if any(row.policy_failures for row in rows):
        yield "Failures: the policy's own code raised or exited. The app shows each traceback."
    if any(row.unreliable for row in rows):
        yield "Unreliable: episodes whose score may not hold in the league. The app says why."
    if any(row.faults for row in rows):
        yield "Faults: matches spoilt by the host or a damaged file. They are not scored; resuming plays them again."


def _interval(row: Standing) -> str:
    return "-" if row.ci_low is None else f"{number(row.ci_low)} to {number(row.ci_high)}"


def _model(row: Standing) -> str:
    if row.never_asked:
        return "never asked a model"
    tokens = row.input_tokens + row.output_tokens
    return f"{counted(row.model_calls, 'call')}, {counted(tokens, 'token')}" if row.model_calls else "-"


def _record(record: Standing | HeadToHead | None) -> str:
    return f"{record.wins}-{record.draws}-{record.losses}" if record else "-"


def _not_apart(row: Standing) -> str:
    if row.not_apart_from is None:
        return "-"
    named, more = row.not_apart_from[:_MOST_NAMES], row.not_apart_from[_MOST_NAMES:]
    return plain(", ".join(named)) + (f" and {len(more)} more" if more else "")


def _rival_column(rival: str, prefix: str) -> Column:
    return Column(prefix + plain(rival), lambda row: _record(row.versus.get(rival)))


def _task_column(task: str) -> Column:
    return Column(plain(task), lambda row: number(row.tasks.get(task)))
