"""Tables for a terminal or a log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from lab.views.text.standings import NOT_APART, Column, columns, cross_columns, notes
from lab.views.text.terminal import Terminal
from tournament.records import Plan, Standing

_UNLIMITED = 10_000
_GAP = 3  # between two columns


def new_table(titles: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in titles:
        table.add_column(Text(title), justify="left" if title in ("Player", NOT_APART) else "right")
    return table


def print_tables(tables: Iterable[Table], footnotes: Iterable[str], file: IO[str] | None = None) -> None:
    console = Terminal(file=file, width=_UNLIMITED)  # a narrow terminal may wrap a row, but no figure is cut short
    for table in tables:
        console.print(table)
        console.print()
    console.print(Text("\n".join(footnotes), "dim"), width=_room(file))


def print_standings(plan: Plan, rows: Sequence[Standing], file: IO[str] | None = None) -> None:
    wholes = filter(None, (columns(plan, rows), cross_columns(rows)))
    tables = [_filled(part, rows) for whole in wholes for part in _parts(whole, rows, _room(file))]
    print_tables(tables, notes(plan, rows), file)


def _room(file: IO[str] | None) -> int:
    console = Terminal(file=file)
    return console.width if console.is_terminal else _UNLIMITED


def _parts(whole: Sequence[Column], rows: Sequence[Standing], room: int) -> Iterator[list[Column]]:
    """Columns that do not fit go on in another table, which names the players again."""
    widths = {column: max(map(cell_len, [column.title, *map(column.cell, rows)])) + _GAP for column in whole}
    player = next(column for column in whole if column.title == "Player")
    part: list[Column] = []
    for column in whole:
        if player in part[:-1] and sum(widths[each] for each in [*part, column]) - _GAP > room:
            yield part
            part = [player]
        part.append(column)
    yield part


def _filled(shown: Sequence[Column], rows: Sequence[Standing]) -> Table:
    table = new_table(column.title for column in shown)
    for row in rows:
        table.add_row(*(Text(column.cell(row), column.style(row)) for column in shown))
    return table
