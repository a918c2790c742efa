"""The list of keys and marks."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

_ENTRIES = [
    ("s", "Start or resume; matches of an edited policy play again"),
    ("x", "Stop; finished matches are kept"),
    ("j k ↓ ↑", "Move or scroll; g and G go to the ends"),
    ("Enter Esc", "Go in and out: player, match, seat, step, its text"),
    ("1-5 Tab", "Go to a pane"),
    ("h l ← →", "Previous or next seat"),
    ("[ ]", "Previous or next step"),
    ("e", "Next error, warning or traceback"),
    ("f", "Follow the running matches again"),
    ("z", "Zoom the pane"),
    ("y", "Copy the step's program"),
    ("t", "Dark or light theme"),
    ("Ctrl-P", "Command palette, with more themes"),
    ("q", "Quit"),
    ("", ""),
    ("✓ !", "A finished match; one with failed steps"),
    ("✗", "A failed step, or a match that the host spoilt"),
    ("?", "After a score: it is unreliable"),
]


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for keys, meaning in _ENTRIES:
            table.add_row(Text(keys, "bold blue"), Text(meaning))
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Keys", "Esc closes"
            yield Static(table)
