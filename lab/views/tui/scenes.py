"""Finds the world that a step left: in its live event, or else in the match's replay."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lab.replay.analysis import SeatHistory
from lab.replay.scene import Scene, Terrain, decode_map_info, decode_scene
from lab.replay.schema import HoldoutWindow, Replay
from lab.seat.tasks import THROUGHPUT_TASK_KEYS
from lab.views.tui.board import Board, BoardMatch, State
from tournament.errors import LabError
from tournament.events import StepPlayed


class SceneLookup(NamedTuple):
    terrain: Terrain | None = None
    scene: Scene | None = None
    absence: str = ""  # why there is no scene


class SeatScenes:
    """One seat's scenes by their place: one for each step that was played, then one for each holdout window."""

    def __init__(self, board: Board, view: BoardMatch, seat: int) -> None:
        self._board, self._view, self._seat = board, view, seat
        self._log = board.log(view, seat)
        self.history = SeatHistory(self._scene)

    @property
    def played(self) -> list[StepPlayed]:
        return [each.played for each in self._log if each.played]

    @property
    def holdout(self) -> list[HoldoutWindow]:
        """Empty until the match has ended."""
        with suppress(LabError, IndexError):
            if self._view.planned.task in THROUGHPUT_TASK_KEYS and (replay := self._board.replay_of(self._view)):
                return replay.seats[self._seat].lab.holdout
        return []

    def place_after(self, step: int | None) -> int:
        """Without `step`, after the last. -1 if none has been played."""
        return sum(step is None or each.step <= step for each in self.played) - 1

    def at(self, place: int) -> SceneLookup:
        if place < 0:
            return SceneLookup(absence="There is no map until this seat has played a step.")
        try:
            scene, first = self._scene(place), self.played[0].scene
            return SceneLookup(decode_map_info(first).map if first else self._replay().terrain(), scene)
        except LabError as error:
            return SceneLookup(absence=str(error))

    def final(self) -> SceneLookup:
        """The scene that best explains the seat's score."""
        steps = len(self.played)
        with suppress(LabError):
            if steps:
                return self.at(self.history.final_place(steps, self.holdout))
        return self.at(steps - 1)

    def _scene(self, place: int) -> Scene:
        played = self.played
        if place < len(played) and played[place].scene:
            return decode_scene(played[place].scene)
        try:
            seat = self._replay().seats[self._seat]
            return seat.steps[place].scene() if place < len(played) else seat.lab.holdout[place - len(played)].scene()
        except IndexError:
            raise LabError("The replay does not hold this step.") from None

    def _replay(self) -> Replay:
        if (replay := self._board.replay_of(self._view)) is None:
            raise LabError("The map appears when this match ends.")
        return replay


def scenes_of(board: Board, view: BoardMatch, seat: int) -> SeatScenes:
    return _scenes_of(board, view, seat, id(board.log(view, seat)))


@lru_cache(maxsize=4)
def _scenes_of(board: Board, view: BoardMatch, seat: int, log: int) -> SeatScenes:
    """Cached for its history. A match that starts over has a new log, so the log's `id` is part of the key."""
    return SeatScenes(board, view, seat)


def scene_after(board: Board, view: BoardMatch, seat: int, step: int | None = None) -> SceneLookup:
    """Without `step`, after the last."""
    scenes = scenes_of(board, view, seat)
    return scenes.at(scenes.place_after(step))


def seats_by_server(board: Board) -> dict[str, str]:
    """Who is playing on each server's address."""
    found = {}
    for view in board.matches:
        if view.state is State.RUNNING and view.logs:
            for seat, log in zip(view.seats, view.logs, strict=True):
                if log and log[0].played and log[0].played.scene:
                    found[decode_map_info(log[0].played.scene).server] = seat.name
    return found
