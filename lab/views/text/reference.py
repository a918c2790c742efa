"""A page of the reference, for a terminal."""

from collections.abc import Iterator
from textwrap import indent

from rich import box
from rich.console import RenderableType
from rich.syntax import Syntax
from rich.table import Table as RichTable
from rich.text import Text

from lab.tools.reference.page import Block, Code, Page, SectionTitle, Table, figure


def page_parts(page: Page) -> Iterator[RenderableType]:
    yield Text.assemble((page.name, "bold"), (f"  {page.kind}", "dim"))
    yield _prose(page.summary)
    previous: Block = ""
    for block in page.blocks:
        if not isinstance(previous, SectionTitle):
            yield Text()
        yield _drawn(previous := block)


def _drawn(block: Block) -> RenderableType:
    match block:
        case SectionTitle(text):
            return Text(text, "bold underline")
        case Code(text, language):
            code = Syntax("", language, theme="ansi_dark").highlight(indent(text, "  "))
            code.rstrip()
            code.no_wrap = False
            return code
        case Table(titles, rows):
            table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for index, title in enumerate(titles):
                table.add_column(title, justify="right" if block.holds_numbers(index) else "left", overflow="fold")
            table.columns[0].no_wrap = True
            for row in rows:
                table.add_row(*(_prose(figure(cell)) for cell in row))
            return table
    return _prose(block)


def _prose(text: str) -> Text:
    return Text.assemble(*((part, "cyan" if index % 2 else "") for index, part in enumerate(text.split("`"))))
