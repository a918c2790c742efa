"""The match, seat and step that every view shows, and the ways to move among them."""

from collections.abc import Iterator, Sequence

from lab.games.registry import all_baselines
from lab.views.text.steps import LogEntry
from lab.views.tui.board import Board, BoardMatch, BoardSeat, State


class Cursor:
    match_index: int
    seat_index: int
    step_number: int | None  # None until a view or the user chooses
    player: str  # whose seat to open, in any match that has them
    following: bool  # it keeps to the latest step of a running match

    def __init__(self, board: Board) -> None:
        self.paired = False  # a second seat is shown beside the chosen one
        self.reset(board)

    def reset(self, board: Board) -> None:
        self.board = board
        self.text, self.errors_only = "", False  # the step log's filters
        self.player = _authors_player(board)
        if self.player and board.count(State.FINISHED):
            self.open_player(self.player)
        else:
            self.open_match(0)

    @property
    def match(self) -> BoardMatch:
        return self.board.matches[self.match_index]

    @property
    def seat(self) -> BoardSeat:
        return self.match.seats[self.seat_index]

    @property
    def rival_index(self) -> int | None:
        """The best of the other seats."""
        others = [n for n in range(len(self.match.seats)) if n != self.seat_index]
        return max(others, key=lambda n: self.match.seats[n].score or 0, default=None)

    @property
    def steps(self) -> Sequence[LogEntry]:
        """The seat's steps that pass the filters."""
        steps = self.board.log(self.match, self.seat_index)
        if self.errors_only:
            steps = [step for step in steps if step.troubled]
        return [step for step in steps if step.mentions(self.text)] if self.text else steps

    def place_in(self, steps: Sequence[LogEntry]) -> int:
        """Where the chosen step is, or else the nearest after it. -1 if there are none."""
        later = (n for n, step in enumerate(steps) if step.number >= (self.step_number or 0))
        return len(steps) - 1 if self.following else next(later, len(steps) - 1)

    def step_of(self, seat: int) -> LogEntry | None:
        steps = self.steps if seat == self.seat_index else self.board.log(self.match, seat)
        return steps[self.place_in(steps)] if steps else None

    def update_for_board(self) -> None:
        """Keep the cursor valid, and on a running match if it follows, after the board has changed."""
        matches = self.board.matches
        self.match_index = min(self.match_index, len(matches) - 1)
        if self.following and self.match.state is not State.RUNNING:
            running = (n for n, view in enumerate(matches) if view.state is State.RUNNING)
            self.match_index = next(running, self.match_index)
            self.seat_index = self._seat_of(self.match, self.player) or 0
        self.seat_index = min(self.seat_index, len(self.match.seats) - 1)

    def open_match(self, index: int) -> None:
        """On the player of interest, or else on whoever scored least."""
        self.match_index, self.following = index, False
        self.step_number = None
        seats, theirs = self.match.seats, self._seat_of(self.match, self.player)
        self.seat_index = min(range(len(seats)), key=lambda n: seats[n].score or 0) if theirs is None else theirs

    def open_player(self, name: str) -> None:
        """Goes to the finished match in which they did worst against the winner."""

        def shortfall(index: int) -> tuple[bool, bool, float]:
            view = self.board.matches[index]
            seat, scores = self._seat_of(view, name), [each.score or 0 for each in view.seats]
            return seat is not None, view.state is State.FINISHED, max(scores) - scores[seat or 0]

        self.player = name
        self.open_match(max(range(len(self.board.matches)), key=shortfall))

    def open_seat(self, index: int) -> None:
        """Keeps the step, to compare what two seats did in it."""
        self.seat_index = index % len(self.match.seats)

    def open_step(self, place: int) -> None:
        if steps := self.steps:
            self.step_number, self.following = steps[max(0, min(place, len(steps) - 1))].number, False

    def open_step_numbered(self, number: int) -> None:
        """Clears the filters, which could hide it."""
        self.step_number, self.following, self.text, self.errors_only = number, False, "", False

    def choose_step(self, *, last: bool) -> None:
        """If no step is chosen yet, choose the last, or with `last=False` the first that failed."""
        if self.step_number is None and not self.following:
            place = len(self.steps) if last else next((n for n, step in enumerate(self.steps) if step.failed), None)
            if place is not None:
                self.open_step(place)

    def open_next_problem(self) -> bool:
        if found := next(self._problems(), None):
            self.match_index, self.seat_index, self.step_number = found
            self.following, self.text = False, ""
        return found is not None

    def _problems(self) -> Iterator[tuple[int, int, int]]:
        """Steps with an error or a warning as (match, seat, step), from the cursor on, wrapping round."""
        matches, seats = self.board.matches, len(self.match.seats)
        start = self.match_index * seats + self.seat_index
        after = -1 if self.step_number is None else self.step_number
        for offset in range(len(matches) * seats + 1):
            match, seat = divmod((start + offset) % (len(matches) * seats), seats)
            # Reading every stored log for warnings would stall a large run.
            if match == self.match_index or matches[match].seats[seat].problems:
                for step in self.board.log(matches[match], seat):
                    if step.troubled and (offset or step.number > after):
                        yield match, seat, step.number

    @staticmethod
    def _seat_of(view: BoardMatch, name: str) -> int | None:
        return next((n for n, seat in enumerate(view.seats) if seat.name == name), None)


def _authors_player(board: Board) -> str:
    """Among baselines, the first that is none. A stored run knows its players only by name."""
    others = [player.name for player in board.plan.players if player.name not in all_baselines()]
    return others[0] if 0 < len(others) < len(board.plan.players) else ""
