"""Finds the files that a policy needs beyond those that it imports by name, by watching it play."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lab.policy.syntax import nodes_of, strings_in
from lab.policy.version import policy_files
from tournament.budget import Ledger
from tournament.config.model import Config
from tournament.events import PolicyFailed
from tournament.game import Games
from tournament.inputs.startup.sitecustomize import is_hidden_or_backup
from tournament.play.schedule import schedule
from tournament.records import Limits
from tournament.secrets import names_a_credential


async def files_read(games: Games, config: Config, say: Callable[[str], None]) -> list[Path]:
    """Plays the config's one policy for an episode. So that this costs nothing, it gets no keys and no model calls."""
    [match] = schedule(config, games).matches
    [player] = match.players
    keyless = player.model_copy(update={"env": dict.fromkeys(filter(names_a_credential, os.environ), "") | player.env})

    def hear(event: object) -> None:
        if isinstance(event, PolicyFailed) and event.fatal:
            say(f"It stopped early: {event.message}. Check the list of files, and add any other with --include.")

    with tempfile.TemporaryDirectory(prefix="lab-pack-") as folder:
        match = replace(match, players=(keyless,), budget=Ledger(Path(folder, "spending.json"), Limits(0, 0)).enter)
        Path(folder, "match").mkdir()
        inputs = (await games.pick(match).play(match, Path(folder, "match"), hear)).inputs[player.name]
    opened = {each.name for each in inputs.read if each.kind == "file"}
    output = {Path(path) for path in inputs.written if path not in opened}
    # This episode may not have taken every branch: another seed or task can open another file.
    listed = [Path(each.name) for each in inputs.read if each.kind == "folder" and Path(each.name) != player.cwd]
    beside = [file for folder in listed for file in sorted(folder.glob("*")) if not is_hidden_or_backup(file.name)]
    named = _named_in([*policy_files(player), *inputs.files()], player.cwd)
    return [file for file in dict.fromkeys([*inputs.files(), *beside, *named]) if file not in output and file.is_file()]


def _named_in(files: Iterable[Path], cwd: Path) -> Iterator[Path]:
    """The files whose relative paths these Python sources spell out."""
    for source in (file for file in dict.fromkeys(files) if file.suffix == ".py"):
        for text in strings_in(nodes_of(source.read_bytes())):
            paths = (os.path.normpath(folder / text) for folder in (cwd, source.parent) if not text.startswith("/"))
            yield from map(Path, filter(os.path.isfile, paths))
