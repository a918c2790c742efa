"""A pane of text to scroll through, which draws only its visible lines."""

import asyncio
from collections.abc import Callable, Iterable
from typing import ClassVar

from rich.console import Console, Group, RenderableType
from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip

from lab.text import plain
from lab.views.tui.lines import LinePane

Content = Callable[[], Iterable[RenderableType]]

_LAYOUT_DELAY_SECONDS = 0.6  # longer than between the keys of someone stepping through


class TextPane(LinePane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("ctrl+d", "page_down", show=False),
        Binding("ctrl+u", "page_up", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("G", "scroll_end", show=False),
    ]

    def __init__(self, title: str = "", id: str | None = None, *, tail: bool = False) -> None:
        """With `tail`, it keeps the end in view until you scroll away."""
        super().__init__(id=id, classes="pane")
        self.border_title = title
        self._tail = tail
        self._lines: list[Strip] = []
        self._subject: object = None
        self._content: Content = list
        self._opening: Content | None = None
        self._width = 0

    def say(self, text: str) -> None:
        self.present(text, lambda: [Text(plain(text))])

    def present(self, subject: object, content: Content, opening: Content | None = None) -> None:
        """Shows `content`, unless `subject` equals that of the last call.

        Long content comes with a short `opening`, which is shown at once. The whole is laid out in a thread, and
        only if it is still shown a moment later.
        """
        if subject != self._subject:
            self._subject, self._content, self._opening = subject, content, opening
            if not self._tail:
                self.scroll_to(y=0, animate=False, immediate=True)
            self._lay_out()

    def on_resize(self) -> None:
        if self.scrollable_content_region.width not in (0, self._width):
            self._lay_out()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        line = self._lines[index] if index < len(self._lines) else Strip.blank(self._width)
        return line.apply_style(self.line_style)

    def _lay_out(self) -> None:
        self.workers.cancel_node(self)
        self._width = self.scrollable_content_region.width
        if self._width:
            self._take(self._lines_of(self._opening or self._content))
            if self._opening:
                self._lay_out_whole()

    @work
    async def _lay_out_whole(self) -> None:
        await asyncio.sleep(_LAYOUT_DELAY_SECONDS)
        self._take(await asyncio.to_thread(self._lines_of, self._content))

    def _lines_of(self, content: Content) -> list[Strip]:
        # A console of its own, since rendering holds its lock.
        lines = Console(width=self._width).render_lines(Group(*content()))
        return [Strip(line).simplify() for line in lines]

    def _take(self, lines: list[Strip]) -> None:
        at_end = self.scroll_y >= self.max_scroll_y and (self._tail or self.scroll_y > 0)
        self._lines, self.virtual_size = lines, Size(0, len(lines))
        if at_end:
            self.scroll_end(animate=False)
        self.refresh()
