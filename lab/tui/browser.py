"""The five panes, and how a choice in one decides what the next shows."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from lab.display.text import setting
from lab.tui.board import Board, MatchView, State
from lab.tui.detail import DetailPane
from lab.tui.panes import MatchesPane, SeatsPane, StandingsPane, StepsPane
from lab.tui.rows import Rows

_PANE_CHROME = 3  # two borders and a heading


class Browser(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go_in", "In", tooltip="Open what is under the cursor"),
        Binding("escape", "go_out", "Out", tooltip="Leave the zoom, or go back a pane"),
        Binding("e", "next_problem", "Next error", tooltip="Go to the next error, warning or traceback"),
        Binding("z", "zoom", "Zoom", tooltip="Fill the screen with this pane"),
        Binding("f", "follow", show=False),
        Binding("y", "copy", show=False),
        Binding("left,h", "seat(-1)", show=False),
        Binding("right,l", "seat(1)", show=False),
        Binding("left_square_bracket", "step(-1)", show=False),
        Binding("right_square_bracket", "step(1)", show=False),
        *(Binding(str(n + 1), f"pane({n})", show=False) for n in range(5)),
    ]

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board
        self.hint = ""  # shown in place of a step when there is none
        self.following = False
        self.standings, self.matches = StandingsPane(board), MatchesPane(board)
        self.seats, self.steps, self.detail = SeatsPane(), StepsPane(), DetailPane()
        self._panes: list[Widget] = [self.standings, self.matches, self.seats, self.steps, self.detail]

    def compose(self) -> ComposeResult:
        with Horizontal(id="overview"):
            yield self.standings
            yield self.matches
        with Horizontal(id="episode"):
            with Vertical(id="seat"):
                yield self.seats
                yield self.steps
            yield self.detail

    def redraw(self) -> None:
        board = self.board
        rows = max(len(board.standings), len(board.matches))
        self.query_one("#overview").styles.height = rows + _PANE_CHROME
        self.standings.show(board.standings)
        self.matches.show(board.matches)
        if self.following and self._match.state is not State.RUNNING:
            running = (n for n, view in enumerate(board.matches) if view.state is State.RUNNING)
            self.matches.select(next(running, self.matches.cursor))
        match = self._match
        self.seats.show(match.seats)
        self.seats.border_subtitle = Text(setting(match.fixture, board.plan))
        log = board.log(match, self.seats.cursor)
        cursor = None
        if self.following:
            cursor = len(log) - 1
        elif log is not self.steps.items:
            cursor = next((n for n, step in enumerate(log) if step.failed), 0)
        self.steps.show(log, cursor)
        self.detail.show(match, match.seats[self.seats.cursor], self.steps.current, self.hint)

    def on_rows_moved(self, message: Rows.Moved) -> None:
        if message.rows in (self.matches, self.steps):
            self.following = False
        self.redraw()

    def action_go_in(self) -> None:
        if self.standings.has_focus and (row := self.standings.current):
            places = [(n, seat) for n, view in enumerate(self.board.matches) for seat in range(len(view.seats))]
            self._open(*next(at for at in places if self.board.matches[at[0]].seats[at[1]].name == row.name))
        self.following = False
        self.action_pane(min(self._focused + 1, len(self._panes) - 1))

    def action_go_out(self) -> None:
        if self.screen.maximized:
            self.action_zoom()
        else:
            self.action_pane(max(self._focused - 1, 0))

    def action_pane(self, index: int) -> None:
        pane = self._panes[index]
        if self.screen.maximized:
            self.screen.maximize(pane, container=False)
        self.screen.set_focus(pane)
        self.redraw()

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        else:
            self.screen.maximize(self._panes[self._focused], container=False)
        self.redraw()

    def action_seat(self, by: int) -> None:
        """Keeps the step, to compare what two seats did in it."""
        step = self.steps.cursor
        self.seats.select((self.seats.cursor + by) % len(self.seats.items))
        self.redraw()
        self.steps.select(step)
        self.redraw()

    def action_step(self, by: int) -> None:
        self.steps.action_move(by)

    def action_follow(self) -> None:
        self.following = True
        self.redraw()

    def action_copy(self) -> None:
        if (step := self.steps.current) and step.played:
            self.app.copy_to_clipboard(step.played.code)
            self.notify(f"Sent the program of step {step.number} to the terminal's clipboard.")

    def action_next_problem(self) -> None:
        if found := next(self._problems(), None):
            self._open(*found)
            if self._focused < self._panes.index(self.steps):
                self.action_pane(self._panes.index(self.steps))
        else:
            self.notify("No step has failed.")

    def _problems(self) -> Iterator[tuple[int, int, int]]:
        """Troubled steps as (match, seat, step), from the cursor on and round to it again."""
        matches, seats = self.board.matches, len(self.seats.items)
        start = self.matches.cursor * seats + self.seats.cursor
        for offset in range(len(matches) * seats + 1):
            match, seat = divmod((start + offset) % (len(matches) * seats), seats)
            # Reading every stored log for warnings would stall a large run.
            if match == self.matches.cursor or matches[match].seats[seat].problems:
                for index, step in enumerate(self.board.log(matches[match], seat)):
                    if step.troubled and (offset or index > self.steps.cursor):
                        yield match, seat, index

    def _open(self, match: int, seat: int, step: int | None = None) -> None:
        self.following = False
        self.matches.select(match)
        self.seats.select(seat)
        self.redraw()
        if step is not None:
            self.steps.select(step)
            self.redraw()

    @property
    def _match(self) -> MatchView:
        return self.board.matches[self.matches.cursor]

    @property
    def _focused(self) -> int:
        return next((n for n, pane in enumerate(self._panes) if pane is self.screen.focused), 0)
