"""The reference, searched as you type."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Input

from lab.tools.reference import Page, search
from lab.views.text.reference import page_parts
from lab.views.tui.rows import Heading, Rows
from lab.views.tui.text_pane import TextPane


class _Pages(Rows[Page]):
    def headings(self) -> Sequence[Heading]:
        return [Heading("", 19, stretch=16), Heading("", 11, left=True)]

    def cells(self, page: Page) -> Sequence[Text | str]:
        return [page.name, Text(page.kind, "dim")]


class ReferenceScreen(ModalScreen[None]):
    AUTO_FOCUS = "Input"
    DEFAULT_CSS = "ReferenceScreen { background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,f1", "dismiss", "Close"),
        Binding("down", "choose(1)", show=False),
        Binding("up", "choose(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False, priority=True),
        Binding("pageup", "turn(-1)", show=False, priority=True),
        Binding("slash", "search", show=False),
    ]

    def __init__(self, words: str = "") -> None:
        super().__init__()
        self._input = Input(words, placeholder="A tool, an item, a task, prices, map, or any word")
        self._pages, self._page = _Pages("Found", "pages"), TextPane(id="page")

    def compose(self) -> ComposeResult:
        self._input.border_title = "Reference"
        self._input.border_subtitle = "↓ ↑ choose, PgDn PgUp scroll, Esc closes"
        self._pages.styles.width, self._pages.styles.min_width = "28%", 24
        self._pages.empty = "Nothing"
        yield self._input
        yield Horizontal(self._pages, self._page)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._pages.show(search(self._input.value), 0)
        self.on_rows_moved()

    def on_input_submitted(self) -> None:
        self._page.focus()

    def on_rows_moved(self) -> None:
        page = self._pages.current
        self._page.present(page and (page.name, page.kind), lambda: page_parts(page) if page else ())

    def action_choose(self, rows: int) -> None:
        self._pages.action_move(rows)

    def action_turn(self, pages: int) -> None:
        self._page.scroll_relative(y=pages * self._page.size.height, animate=False)

    def action_search(self) -> None:
        self._input.focus()
