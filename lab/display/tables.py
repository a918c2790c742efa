"""Tables for a terminal or a log."""

from collections.abc import Iterable, Sequence
from typing import IO

from rich import box
from rich.table import Table
from rich.text import Text

from lab.display.standings import NOT_APART, Column, columns, cross_columns, notes
from lab.display.terminal import Terminal
from tournament.records import Plan, Standing


def new_table(titles: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in titles:
        table.add_column(Text(title), justify="left" if title in ("Player", NOT_APART) else "right")
    return table


def print_tables(tables: Iterable[Table], footnotes: Iterable[str], file: IO[str] | None = None) -> None:
    console = Terminal(file=file, width=10_000)  # a narrow terminal may wrap a row, but no figure is cut short
    for table in tables:
        console.print(table)
        console.print()
    console.print(Text("\n".join(footnotes), "dim"))


def print_standings(plan: Plan, rows: Sequence[Standing], file: IO[str] | None = None) -> None:
    tables = [_filled(shown, rows) for shown in (columns(plan, rows), cross_columns(rows)) if shown]
    print_tables(tables, notes(plan, rows), file)


def _filled(shown: Sequence[Column], rows: Sequence[Standing]) -> Table:
    table = new_table(column.title for column in shown)
    for row in rows:
        table.add_row(*(Text(column.cell(row), column.style(row)) for column in shown))
    return table
