"""Copies a policy's Python into the run folder, as far as its matches have shown which files that is."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from tournament.config.model import Player
from tournament.errors import LabError
from tournament.game import Game
from tournament.inputs.record import Inputs
from tournament.inputs.startup.sitecustomize import ABSENT, FOLDER
from tournament.inputs.state import current
from tournament.records import PlannedPlayer
from tournament.run_folder.files import locked, write_whole
from tournament.secrets import holds_secrets
from tournament.sources.record import CODE, LIST, SourceList, read_source, source_folder


def keep_source(run: Path, planned_player: PlannedPlayer, player: Player, game: Game, inputs: Inputs) -> None:
    """Call it once a match has confirmed the version. `inputs` are all that the version is known to read."""
    found = {
        Path(each.name): each.value if each.kind == "file" else ""
        for each in sorted(inputs.read, key=lambda each: each.kind == "file")
        if each.kind in ("file", "exists") and each.value not in (ABSENT, FOLDER) and each.name not in inputs.written
    }
    if not (code := game.python_source(player, [path for path, value in found.items() if value])):
        return
    _refuse_todays_code(player, list(code))
    root = Path(os.path.commonpath([player.cwd, *(path.parent for path in code)]))
    data = {path: value for path, value in found.items() if path.suffix != ".py" and path.is_relative_to(root)}
    source = SourceList(
        player=planned_player,
        policy=os.path.relpath(player.file, player.cwd) if player.file else player.module or player.name,
        earlier=player.version is not None,
        file=os.path.relpath(player.file, root) if player.file else None,
        cwd=os.path.relpath(player.cwd, root),
        code={os.path.relpath(path, root): found.get(path) or current("file", str(path)) for path in sorted(code)},
        data={
            os.path.relpath(path, root): "" if holds_secrets(path) else value for path, value in sorted(data.items())
        },
    )
    folder = source_folder(run, planned_player)
    with locked(folder):  # matches of one version end side by side
        with suppress(LabError):
            if read_source(folder).source == source:
                return
        for path, text in code.items():
            (copy := folder / CODE / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text)
        write_whole(folder / LIST, msgspec.json.format(msgspec.json.encode(source)) + b"\n")


def _refuse_todays_code(player: Player, files: list[Path]) -> None:
    """An absolute path or an editable install leads an earlier version back to the project as it is now."""
    if copy := player.earlier_copy:
        for file in files:
            if file.is_relative_to(copy.project) and not file.is_relative_to(copy.folder):
                fix = "Have it find its files from __file__ or its working folder."
                raise LabError(f"{player.name} read today's {file}, so it is not the earlier version. {fix}")
