"""The four lists: standings, matches, a match's seats, and a seat's steps."""

from collections.abc import Sequence

from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from lab.display.standings import Column, columns
from lab.display.steps import Step, headline
from lab.display.text import change, number, plain, setting
from lab.tui.board import Board, MatchView, SeatView, State
from lab.tui.rows import Heading, Rows
from tournament.records import Standing

_MARKS = {
    State.WAITING: Text("·", "dim"),
    State.RUNNING: Text("▶", "blue"),
    State.FINISHED: Text("✓", "green"),
    State.FAULTED: Text("✗", "red"),
}


class StandingsPane(Rows[Standing]):
    def __init__(self, board: Board) -> None:
        super().__init__("1 Standings", "standings")
        self._board = board
        self._columns: Sequence[Column] = ()

    def headings(self) -> Sequence[Heading]:
        self._columns = columns(self._board.plan, self.items)
        return [
            Heading(column.title, 9, stretch=20)
            if column.title == "Player"
            else Heading(column.title, max(map(cell_len, [column.title, *map(column.cell, self.items)])))
            for column in self._columns
        ]

    def cells(self, item: Standing) -> Sequence[Text | str]:
        return [Text(column.cell(item), column.style(item)) for column in self._columns]


class MatchesPane(Rows[MatchView]):
    def __init__(self, board: Board) -> None:
        super().__init__("2 Matches", "matches")
        self._board = board

    def headings(self) -> Sequence[Heading]:
        plan = self._board.plan
        headings = [Heading("", 3), Heading("Scores", 26, stretch=44)]
        widest = replace(plan.matches[-1], task=max(plan.references, key=len))
        return [*headings, Heading("", len(setting(widest, plan)))]

    def cells(self, item: MatchView) -> Sequence[Text | str]:
        mark = _MARKS[item.state]
        if item.state is State.RUNNING and self._board.max_steps:
            done = sum(seat.steps for seat in item.seats) / (self._board.max_steps * len(item.seats))
            mark = Text(f"{min(done, 0.99):.0%}", "blue")
        elif any(seat.problems or seat.unreliable for seat in item.seats) and item.state is State.FINISHED:
            mark = Text("!", "bold yellow")
        best = max((seat.score for seat in item.seats if seat.score is not None), default=None)
        seats = [
            Text(
                plain(seat.name) + ("" if seat.score is None else f" {number(seat.score)}"),
                "bold" if item.state is State.FINISHED and seat.score == best else "",
            )
            for seat in item.seats
        ]
        return [mark, Text(" · ").join(seats), setting(item.fixture, self._board.plan)]


class SeatsPane(Rows[SeatView]):
    def __init__(self) -> None:
        super().__init__("3 Seats", "seats")

    def headings(self) -> Sequence[Heading]:
        return [Heading("Player", 8, stretch=21), Heading("Score", 7), Heading("Steps", 5), Heading("✗", 3)]

    def cells(self, item: SeatView) -> Sequence[Text | str]:
        score = Text(number(item.score) + "?" * bool(item.unreliable), "yellow" if item.unreliable else "bold")
        return [plain(item.name), score, str(item.steps), Text(str(item.problems or ""), "red")]


class StepsPane(Rows[Step]):
    def __init__(self) -> None:
        super().__init__("4 Steps", "steps")

    def headings(self) -> Sequence[Heading]:
        return [
            Heading("#", 3),
            Heading("Score", 7),
            Heading("Change", 6),
            Heading("Summary", 7, stretch=400),
        ]

    def cells(self, item: Step) -> Sequence[Text | str]:
        style = "bold red" if item.failed else "bold yellow" if item.troubled else ""
        gain = Text(change(item.gain), "green" if item.gain > 0 else "")
        return [
            Text(str(item.number), style),
            number(item.score),
            gain,
            headline(item),
        ]
