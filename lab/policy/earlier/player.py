"""Turns a player that names an earlier version into one that runs from a copy of it."""

import os
from pathlib import Path

from lab.policy.earlier.commits import copy_of_commit
from lab.policy.earlier.runs import copy_of_source, source_in_run
from tournament.config.model import Player
from tournament.config.paths import locate
from tournament.errors import ConfigError, LabError
from tournament.run_folder.reader import MANIFEST
from tournament.sources.record import LIST


def at_its_version(player: Player) -> Player:
    """Its `version` becomes one that cannot move, so that a resumed run plays the same code after the next commit."""
    if player.version is None or player.earlier_copy:
        return player
    try:
        run = _run_folder(player.version, player.cwd)
        return _from_run(player, run) if run else _from_commit(player, player.version)
    except LabError as error:
        raise ConfigError(f"players.{player.name}.version", str(error)) from None


def _run_folder(version: str, cwd: Path) -> Path | None:
    folders = locate(version, cwd), locate(version, cwd / "runs")
    return next((each for each in folders if any(map(os.path.isfile, (each / MANIFEST, each / LIST)))), None)


def _from_run(player: Player, run: Path) -> Player:
    kept = source_in_run(run, player)
    copy, source = copy_of_source(kept, player.cwd), kept.source
    return player.played_from(
        copy,
        file=copy.folder / source.file if source.file else None,
        cwd=copy.folder / source.cwd,
        version=os.path.relpath(kept.folder, player.cwd),
        params=source.player.params | player.params,
    )


def _from_commit(player: Player, revision: str) -> Player:
    copy, commit = copy_of_commit(revision, player.file.resolve().parent if player.file else player.cwd)

    def moved(path: Path) -> Path:
        return (
            copy.folder / path.resolve().relative_to(copy.project)
            if path.resolve().is_relative_to(copy.project)
            else path
        )

    file = player.file and moved(player.file)
    if player.file and file and not (file.is_file() and file.resolve().is_relative_to(copy.folder.resolve())):
        raise LabError(f"The commit {revision} has no {os.path.relpath(player.file.resolve(), copy.project)}.")
    moved(player.cwd).mkdir(parents=True, exist_ok=True)
    return player.played_from(copy, file=file, cwd=moved(player.cwd), version=commit)
