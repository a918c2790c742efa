"""Standings on stdout, in each format."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from lab.display.standings import columns, notes
from tournament.events import StandingsChanged, TournamentStarted
from tournament.records import Plan, Standing
from tournament.stored import StoredRun

if TYPE_CHECKING:
    from rich.table import Table


def print_stored(run: Path, format: str) -> None:
    for event in StoredRun(run).summary():
        if isinstance(event, TournamentStarted):
            plan = event.plan
        elif isinstance(event, StandingsChanged):
            print_standings(plan, event.rows, format)


def print_standings(plan: Plan, rows: Sequence[Standing], format: str) -> None:
    {"table": _table, "json": _json, "csv": _csv, "markdown": _markdown}[format](plan, rows)


def new_table(titles: Iterable[str]) -> "Table":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in titles:
        table.add_column(Text(title), justify="left" if title == "Player" else "right")
    return table


def print_table(table: "Table", footnotes: Iterable[str]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(width=10_000)  # a narrow terminal may wrap a row, but no figure is cut short
    console.print(table)
    console.print(Text("\n" + "\n".join(footnotes), "dim"))


def _table(plan: Plan, rows: Sequence[Standing]) -> None:
    from rich.text import Text

    shown = columns(plan, rows)
    table = new_table(column.title for column in shown)
    for row in rows:
        table.add_row(*(Text(column.cell(row), column.style(row)) for column in shown))
    print_table(table, notes(plan, rows))


def _json(plan: Plan, rows: Sequence[Standing]) -> None:
    print(json.dumps(msgspec.to_builtins(rows), indent=2))


def _csv(plan: Plan, rows: Sequence[Standing]) -> None:
    fields = [field for field in Standing.__struct_fields__ if field != "tasks"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_no_formula, [*fields, *plan.references]))
    for row in rows:
        cells = [*(getattr(row, field) for field in fields), *map(row.tasks.get, plan.references)]
        writer.writerow(map(_no_formula, cells))


def _no_formula(cell: object) -> object:
    """A spreadsheet would evaluate a name such as =1+1."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def _markdown(plan: Plan, rows: Sequence[Standing]) -> None:
    shown = columns(plan, rows)
    lines = [
        [_no_markup(column.title) for column in shown],
        [":--" if column.title == "Player" else "--:" for column in shown],
        *([_no_markup(column.cell(row)) for column in shown] for row in rows),
    ]
    for cells in lines:
        print(f"| {' | '.join(cells)} |")
    for note in notes(plan, rows):
        print(f"\n{_no_markup(note)}")


def _no_markup(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
