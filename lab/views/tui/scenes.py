"""Finds the world that a step left: in its live event, or else in the match's replay."""

from typing import NamedTuple

from lab.replay.scene import Scene, Terrain, decode_map_info, decode_scene
from lab.views.tui.board import Board, MatchView, State
from tournament.errors import LabError


class SceneLookup(NamedTuple):
    terrain: Terrain | None = None
    scene: Scene | None = None
    absence: str = ""  # why there is no scene


def scene_after(board: Board, view: MatchView, seat: int, step: int | None = None) -> SceneLookup:
    """Without `step`, after the last."""
    played = [each.played for each in board.log(view, seat) if each.played and (step is None or each.number <= step)]
    if not played:
        return SceneLookup(absence="There is no map until this seat has played a step.")
    try:
        if played[-1].scene:
            return SceneLookup(decode_map_info(played[0].scene).map, decode_scene(played[-1].scene))
        if (replay := board.replay_of(view)) is None:
            return SceneLookup(absence="The map appears when this match ends.")
        return SceneLookup(replay.terrain(), replay.seats[seat].steps[len(played) - 1].scene())
    except LabError as error:
        return SceneLookup(absence=str(error))
    except IndexError:
        return SceneLookup(absence="The replay does not hold this step.")


def seats_by_server(board: Board) -> dict[str, str]:
    """Who is playing on each server's address."""
    found = {}
    for view in board.matches:
        if view.state is State.RUNNING and view.logs:
            for seat, log in zip(view.seats, view.logs, strict=True):
                if log and log[0].played and log[0].played.scene:
                    found[decode_map_info(log[0].played.scene).server] = seat.name
    return found
