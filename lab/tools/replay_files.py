"""The replays that a path stands for: a replay file, a match's folder or a run's folder."""

import os
from pathlib import Path

from lab.games.registry import game_of_world
from lab.replay.reader import replay_at
from tournament.errors import LabError
from tournament.events import MatchFinished
from tournament.run_folder.reader import LATER_EPISODES, MANIFEST, REPLAY, StoredRun


def replay_files(path: Path) -> list[tuple[str, Path]]:
    """Each with the id of its match, if it lies in a run. Of a run, the finished matches of its present plan."""
    file = _own_replay(path)
    if file and not (file.name == REPLAY and (file.parent / MANIFEST).is_file()):
        folder = file.absolute().parent
        return [(folder.name if folder.parent.name == "matches" else "", folder / file.name)]
    run = StoredRun((file.parent if file else path).absolute())
    later = [manifest.parent for manifest in (run.path / LATER_EPISODES).glob(f"*/{MANIFEST}")]
    files = _finished(run)
    for folder in sorted(later, key=lambda folder: (len(folder.name), folder.name)):
        files += [(f"{LATER_EPISODES}/{folder.name}/{match}", file) for match, file in _finished(StoredRun(folder))]
    if not files:
        raise LabError(f"{path} has no finished match.")
    return files


def only_replay_file(path: Path) -> Path:
    """A run must be of one match."""
    if file := _own_replay(path):
        return file
    run = StoredRun(path)
    first, *others = run.plan().matches
    folder = run.match_folder(first.id)
    if others:
        raise LabError(f"{path} has {len(others) + 1} matches. Give the folder of one, such as {folder}.")
    return folder / REPLAY


def _own_replay(path: Path) -> Path | None:
    """A downloaded replay may have any name, or come through a pipe."""
    is_file = os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112 (Path's raise on a long name)
    return path if is_file else replay_at(path)


def _finished(run: StoredRun) -> list[tuple[str, Path]]:
    plan = run.plan()
    if not game_of_world(plan.world).has_lab_replays:
        raise LabError(f"{run.path} is a run of another game, whose steps the lab cannot read.")
    finished = [planned.id for planned in plan.matches if isinstance(run.ending(planned), MatchFinished)]
    return [(match, run.match_folder(match) / REPLAY) for match in finished]
