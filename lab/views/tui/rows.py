"""A table with a cursor that draws only its visible rows, straight from the data.

Unlike Textual's DataTable it copies nothing, so a redraw costs the same for 3 matches as for 100,000.
"""

import re
from collections.abc import Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from lab.views.tui.lines import LinePane, message_line

T = TypeVar("T")

_WIDE_GAP_FROM = 60  # from this width, columns are set further apart
# A name that is cut keeps its number, which is all that tells speed-module-2 from speed-module-3.
_NUMBERED = re.compile(r"-\d\d?$")
_SHORTEST_CUT = 6


class Heading(NamedTuple):
    title: str
    width: int
    stretch: int = 0  # a column of text is left-aligned, and takes up to this much of the spare width
    left: bool = False  # left-aligned all the same


class Rows(LinePane, Generic[T], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--heading", "rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+u", "page(-1)", show=False),
        Binding("home,g", "jump(0)", show=False),
        Binding("end,G", "jump(-1)", show=False),
    ]

    class Moved(Message):
        """The user, not the app, moved the cursor."""

        def __init__(self, rows: ScrollView) -> None:
            super().__init__()
            self.rows = rows

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.border_title = title
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.empty = ""  # what to say in place of no items
        self._headings: Sequence[Heading] = ()
        self._drawn: dict[int, tuple[object, Strip]] = {}  # each line, and what it was made from

    def headings(self) -> Sequence[Heading]:
        """Most important first, since a narrow pane drops the columns that no longer fit. One may stretch."""
        raise NotImplementedError

    def cells(self, item: T) -> Sequence[Text | str]:
        raise NotImplementedError

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def _top(self) -> int:
        """Lines taken by headings."""
        return int(any(heading.title for heading in self._headings))

    def show(self, items: Sequence[T], cursor: int | None = None) -> None:
        self.items = items
        self._headings = self.headings()
        self.virtual_size = Size(0, len(items) + self._top)
        self.select(self.cursor if cursor is None else cursor)

    def select(self, index: int) -> None:
        index = max(0, min(index, len(self.items) - 1))
        if index != self.cursor:
            self.cursor = index
            self.call_after_refresh(self._reveal_cursor)
        self.refresh()

    def action_move(self, rows: int) -> None:
        self.select(self.cursor + rows)
        self.post_message(self.Moved(self))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))

    def action_jump(self, index: int) -> None:
        self.action_move(index % max(1, len(self.items)) - self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y >= self._top:
            self.action_move(self.scroll_offset.y + offset.y - self._top - self.cursor)

    def on_resize(self) -> None:
        self._headings = self.headings()
        self.refresh()
        self.call_after_refresh(self._reveal_cursor)

    def render_line(self, y: int) -> Strip:
        if self.empty and not self.items:
            return message_line(self, self.empty, y)
        index = self.scroll_offset.y + y - self._top
        style, width = self.line_style, self.line_width
        cells: Sequence[Text | str] = ()
        if y < self._top:
            style = self.get_component_rich_style("rows--heading")
            cells = [heading.title for heading in self._headings]
        elif index < len(self.items):
            cells = self.cells(self.items[index])
            if index == self.cursor:
                style = self.get_component_rich_style("rows--cursor")
        inputs = [(cell, cell.style if isinstance(cell, Text) else "") for cell in cells], style, width, self._headings
        if y not in self._drawn or self._drawn[y][0] != inputs:
            self._drawn[y] = inputs, self._line(cells, width).apply_style(style)
        return self._drawn[y][1]

    def _line(self, cells: Sequence[Text | str], width: int) -> Strip:
        gap = 2 if width >= _WIDE_GAP_FROM else 1
        widths = self._widths(width, gap)
        line = Text(end="")
        for cell, heading, room in zip(cells, self._headings, widths, strict=False):
            if room is None:
                continue
            text = Text.assemble(cell, overflow="ellipsis")
            if text.cell_len > room > _SHORTEST_CUT and (ending := _NUMBERED.search(text.plain)):
                last, text = text[ending.start() :], text[: ending.start()]
                text.truncate(room - last.cell_len, overflow="ellipsis")
                text.append(last)
            text.align("left" if heading.stretch or heading.left else "right", room)
            line.append(" " * gap).append(text)
        return Strip(line.render(self.app.console)).adjust_cell_length(width)

    def _widths(self, width: int, gap: int) -> list[int | None]:
        """None for a column that does not fit. A narrower one after it still may."""
        fitting: list[Heading | None] = []
        spare = width - 1
        for heading in self._headings:
            fits = heading.width + gap <= spare
            fitting.append(heading if fits else None)
            spare -= (heading.width + gap) * fits
        return [heading and heading.width + min(spare, heading.stretch) for heading in fitting]

    def _reveal_cursor(self) -> None:
        visible = self.size.height - self._top
        top = min(self.cursor, max(self.scroll_offset.y, self.cursor - visible + 1))
        self.scroll_to(y=top, animate=False, immediate=True)
