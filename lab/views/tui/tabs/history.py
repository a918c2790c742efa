"""Past runs and replays in the working folder."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lab.replay.reader import replay_at
from lab.text import plain
from lab.views.text.standings import columns
from lab.views.tui.board import Board
from lab.views.tui.dialogs import Ask
from lab.views.tui.files import Past, found_history
from lab.views.tui.panes import StandingsPane
from lab.views.tui.replay import replay_board
from lab.views.tui.rows import Heading, Rows
from lab.views.tui.tabs import View
from tournament.errors import LabError
from tournament.run_folder.reader import StoredRun

_LINGER_SECONDS = 0.1  # before reading what the cursor may only be passing over


class PastPane(Rows[Past]):
    def headings(self) -> Sequence[Heading]:
        name = min(20, max([4, *(cell_len(past.name) for past in self.items)]))
        return [
            Heading("When", 12, left=True),
            Heading("Name", name, left=True),
            Heading("Matches", 7),
            Heading("Path", 10, 200),
        ]

    def cells(self, item: Past) -> Sequence[Text | str]:
        return [f"{item.when:%b %d %H:%M}", Text(plain(item.name), "bold"), item.detail, plain(str(item.path))]


class HistoryView(View):
    """Past runs and replays in this folder"""

    KEYS: ClassVar = {"Enter": "Open the run or replay", "/": "Only those with some text in their name or path"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        Binding("o", "app.open", "Open a path"),
        Binding("slash", "search", "Filter"),
    ]

    def compose(self) -> ComposeResult:
        self._past, self._standings = PastPane("Runs and replays", "past"), StandingsPane("Standings", "glimpse")
        self._found: list[Past] = []
        self._text = ""
        yield from (self._past, self._standings)

    def enter(self) -> None:
        self.screen.set_focus(self._past)
        self._look()

    def redraw(self) -> None:
        text = self._text.casefold()
        self._past.show([past for past in self._found if text in f"{past.name} {past.path}".casefold()])
        self._past.border_subtitle = Text(plain(text and f"/{text}"), "yellow")

    def on_rows_moved(self, message: Rows.Moved) -> None:
        if message.rows is self._past:
            self._glimpse()

    def action_open(self) -> None:
        if past := self._past.current:
            self.lab.open(past.path)

    def action_search(self) -> None:
        def answered(text: str | None) -> None:
            self._text = self._text if text is None else text
            self.redraw()
            self._glimpse()

        self.app.push_screen(Ask("Show only runs whose name or path holds", self._text), answered)

    @work(exclusive=True, group="look")
    async def _look(self) -> None:
        self._found = await asyncio.to_thread(found_history, Path())
        self._past.empty = "No run or replay is here. Press s to play, or o to open one from elsewhere."
        self.redraw()
        self._glimpse()

    @work(exclusive=True, group="glimpse")
    async def _glimpse(self) -> None:
        self._standings.empty = ""
        self._standings.show_columns((), ())
        await asyncio.sleep(_LINGER_SECONDS)
        if past := self._past.current:
            try:
                board = await asyncio.to_thread(_read, past.path)
            except LabError as error:
                self._standings.empty = str(error)
                self._standings.refresh()
            else:
                self._standings.show_columns(board.standings, columns(board.plan, board.standings))


def _read(path: Path) -> Board:
    return replay_board(path) if replay_at(path) else Board(StoredRun(path).summary())
