"""A seat's step log."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from lab.text import plain, setting
from lab.views.text.hosted import end_of_log
from lab.views.tui.detail import DetailPane, notices_of
from lab.views.tui.dialogs import TextPrompt, notify_user
from lab.views.tui.map.pane import MapPane
from lab.views.tui.panes import SeatsPane, StepsPane
from lab.views.tui.rows import Rows
from lab.views.tui.scenes import scene_after
from lab.views.tui.status import hint
from lab.views.tui.tabs.episode import STEP_KEYS, StepKeys
from tournament.run_folder.reader import log_name

_LOG_BYTES = 4_000


class StepsView(StepKeys):
    """Each step of a seat: its program, output, warnings and tracebacks"""

    KEYS: ClassVar = {
        "Enter Esc": "Into the step's text, and out again",
        "/ E": "Only steps with some text; only errors and warnings",
        "y": "Copy the step's program",
        **STEP_KEYS,
        "?": "After a score: it is unreliable",
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go_in", show=False),
        Binding("slash", "search", "Filter"),
        Binding("E", "errors_only", show=False),
        Binding("y", "copy", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._seats, self._steps, self._map = SeatsPane(), StepsPane(), MapPane()
        self._detail, self._other = DetailPane(id="detail"), DetailPane(id="second")
        yield from (Vertical(self._seats, self._steps, id="seat"), self._detail, self._other, self._map)

    def enter(self) -> None:
        self.screen.set_focus(self._steps if self.paired_with is None else self._detail)

    def redraw(self) -> None:
        cursor = self.cursor
        cursor.choose_step(last=False)
        board, match, steps = cursor.board, cursor.match, cursor.steps
        self._seats.show(match.seats, cursor.seat_index)
        self._seats.border_subtitle = Text(setting(match.planned, board.plan))
        self._steps.show(steps, cursor.place_in(steps))
        self._steps.border_subtitle = Text(self._filters, "yellow")
        self._show_step(self._detail, cursor.seat_index)
        self.set_class(self.paired_with is not None, "paired")
        if self.paired_with is not None:
            self._show_step(self._other, self.paired_with)
        step = self._steps.current
        self._map.show("Map", *scene_after(board, match, cursor.seat_index, step.number if step else None))

    def on_rows_moved(self, message: Rows.Moved) -> None:
        if message.rows is self._seats:
            self.cursor.open_seat(self._seats.cursor)
        else:
            self.cursor.open_step(self._steps.cursor)
        self.redraw()

    def action_go_in(self) -> None:
        if not self.screen.maximized:
            self.screen.set_focus(self._steps if self._seats.has_focus else self._detail)

    async def go_out(self) -> None:
        if self._detail.has_focus and self.paired_with is None:
            self.enter()
        elif self._filters:
            self.cursor.errors_only = False
            self._filter("")
        else:
            await super().go_out()

    def action_search(self) -> None:
        self.app.push_screen(
            TextPrompt("Show only steps whose program or output holds", self.cursor.text), self._filter
        )

    def action_errors_only(self) -> None:
        self.cursor.errors_only = not self.cursor.errors_only
        self.redraw()

    def action_copy(self) -> None:
        if (step := self._steps.current) and step.played:
            self.app.copy_to_clipboard(step.played.code)
            notify_user(self.app, f"Sent the program of step {step.number} to the terminal's clipboard.")

    @property
    def _filters(self) -> str:
        parts = ["errors"] * self.cursor.errors_only + [f"/{self.cursor.text}"] * bool(self.cursor.text)
        return plain(" ".join(parts))

    def _filter(self, text: str | None) -> None:
        if text is not None:
            self.cursor.text = text
            self.redraw()

    def _printed(self, seat: int) -> str:
        folder = self.cursor.board.match_folder(self.cursor.match)
        return end_of_log(folder / log_name(seat), _LOG_BYTES) if folder else ""

    def _show_step(self, pane: DetailPane, index: int) -> None:
        cursor, seat = self.cursor, self.cursor.match.seats[index]
        step, otherwise = cursor.step_of(index), "No step passes the filter. Esc clears it."
        if not cursor.board.log(cursor.match, index):
            otherwise = self._printed(index) or hint(cursor.board, self.lab.play.activity)
        pane.show(seat.name, step, otherwise, notices_of(cursor.match, seat))
