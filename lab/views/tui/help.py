"""The list of keys: the shown view's, then those that work everywhere."""

from collections.abc import Mapping
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

_EVERYWHERE = {
    "1-8": "Go to a view; 8 is there for a run of lab tune",
    "s": "Start or resume; an edited policy's matches play again",
    "r": "The same, even while a tournament is playing",
    "p x": "Pause or go on; stop. Finished matches are kept",
    "o": "Open a config, a run folder or a replay",
    "F1": "Search the reference: tools, items, prices, tasks, the map",
    "j k ↓ ↑": "Move or scroll; g and G go to the ends",
    "Tab z": "Go to the next pane; zoom the pane",
    "t Ctrl-P": "Dark or light theme; the command palette",
    "q": "Quit",
}


class HelpScreen(ModalScreen[None]):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, view: str, keys: Mapping[str, str]) -> None:
        super().__init__(classes="dialog")
        self._sections = {view: keys, "Everywhere": _EVERYWHERE}

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for title, entries in self._sections.items():
            table.add_row(Text(title, "bold underline"))
            for keys, meaning in entries.items():
                table.add_row(Text(keys, "bold blue"), Text(meaning))
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Keys", "Esc closes"
            yield Static(table)
