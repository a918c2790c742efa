"""Finds the files that a policy needs beyond those that it imports by name, by watching it play."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lab.versions.earlier.refusal import refuse_if_not_as_it_was
from lab.versions.unseen import own_python, spelled_paths, with_unseen
from tournament.budget import Ledger
from tournament.config.model import Config
from tournament.events import PolicyFailed
from tournament.game import Games
from tournament.play.schedule import schedule
from tournament.records import Limits
from tournament.secrets import names_a_credential


async def files_read(games: Games, config: Config, say: Callable[[str], None]) -> list[Path]:
    """Plays the config's one policy for an episode. So that this costs nothing, it gets no keys and no model calls."""
    [match] = schedule(config, games).matches
    [player] = match.players
    keyless = player.model_copy(update={"env": dict.fromkeys(filter(names_a_credential, os.environ), "") | player.env})
    events: list[object] = []
    with tempfile.TemporaryDirectory(prefix="lab-pack-") as folder:
        match = replace(match, players=(keyless,), budget=Ledger(Path(folder, "spending.json"), Limits(0, 0)).enter)
        Path(folder, "match").mkdir()
        inputs = (await games.pick(match).play(match, Path(folder, "match"), events.append)).inputs[player.name]
    inputs = with_unseen(inputs, player)
    refuse_if_not_as_it_was(player, inputs)
    for event in events:
        if isinstance(event, PolicyFailed) and event.fatal:
            say(f"It stopped early: {event.message}. Check the list of files, and add any other with --include.")
    # This episode may not have taken every branch: another seed or task can open another file.
    listed = (each for each in inputs.read if each.kind == "folder" and Path(each.name) != player.cwd)
    beside = [file for folder in listed for file in folder.paths_within() if not file.name.startswith(".")]
    named = spelled_paths(own_python(player, inputs), player, absolute=False)
    likely = (file for file in (*beside, *named) if str(file) not in inputs.written and os.path.isfile(file))  # noqa: PTH113
    return list(dict.fromkeys([*inputs.opened(), *likely]))
