"""Finds the seat and the step that `lab why` explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.games.registry import all_baselines
from lab.replay.analysis import SeatHistory
from lab.replay.reader import read_replay, replay_at
from lab.replay.schema import RecordedSeat, Replay
from lab.replay.steps import failures_beside
from tournament.errors import LabError
from tournament.events import MatchFinished, PolicyFailed
from tournament.run_folder.reader import REPLAY, StoredRun


@dataclass(frozen=True)
class Subject:
    replay: Replay
    seat: RecordedSeat
    history: SeatHistory
    place: int | None  # in the history; None if the seat played no step
    failures: list[PolicyFailed]
    match: str  # its id, if it is one of several


def find_subject(source: Path, player: str | None, match: str | None, step: int | None) -> Subject:
    match_id = ""
    if path := replay_at(source):
        if match:
            raise LabError(f"--match: {source} is one match. Give a run folder, or leave --match out.")
        replay = read_replay(path)
        names = [seat.name for seat in replay.seats]
        index = names.index(_chosen_player(names, player))
    else:
        path, index, match_id = _in_run(StoredRun(source), player, match)
        replay = read_replay(path)
        if index >= len(replay.seats):
            raise LabError(f"{path} describes another match.")
    seat = replay.seats[index]
    if step is not None and not 0 <= step < len(seat.steps):
        played = f"steps 0 to {len(seat.steps) - 1}" if seat.steps else "no step"
        raise LabError(f"--step: there is no step {step}. {seat.name} played {played}.")
    history = SeatHistory(seat.scene_at)
    if step is None and seat.steps:
        step = history.final_place(len(seat.steps), seat.lab.holdout)
    failures = [failure for failure in failures_beside(path) if failure.seat == index]
    return Subject(replay, seat, history, step, failures, match_id)


def _in_run(run: StoredRun, player: str | None, match: str | None) -> tuple[Path, int, str]:
    plan = run.plan()
    name = _chosen_player([player.name for player in plan.players], player)
    played = [
        (ending.seats[index].score, planned.id, index)
        for planned in plan.matches
        for index, player in enumerate(planned.players)
        if player.name == name and (match or "") in planned.id
        if isinstance(ending := run.ending(planned), MatchFinished)
    ]
    if not played:
        wanted = f" with {match!r} in its id. The ids are the names in {run.path / 'matches'}" if match else ""
        raise LabError(f"{name} has no finished match{wanted}.")
    _, match_id, index = min(played)
    return run.match_folder(match_id) / REPLAY, index, match_id if len(plan.matches) > 1 else ""


def _chosen_player(names: Sequence[str], player: str | None) -> str:
    if player is None:
        return next((name for name in names if name not in all_baselines()), names[0])
    if player not in names:
        raise LabError(f"--player: there is no {player!r}. The players are {', '.join(dict.fromkeys(names))}.")
    return player
