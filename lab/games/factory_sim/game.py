"""The factory-sim tasks as a game that tournaments play. Each method imports what it needs, so this module is light."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lab.games.factory_sim import PROVIDER, TASKS, require
from lab.seat import confinement_problem
from tournament.errors import LabError

if TYPE_CHECKING:
    from tournament.config.model import Config, Player
    from tournament.events import GameEvent
    from tournament.game import Match, Outcome


def is_tool_play(tasks: Iterable[str]) -> bool:
    """A near miss counts, so that it is this game that says what was meant."""
    return any(get_close_matches(task.strip().lower(), TASKS, cutoff=0.8) for task in tasks)


class ToolPlay:
    """Implements `tournament.game.Game`."""

    def __init__(self, unconfined: bool = False) -> None:
        self._confined = not unconfined

    def engine(self) -> str:
        require("fsim")
        return _edition()

    def resolve(self, config: Config) -> Config:
        require("fsim")
        from lab.games.factory_sim.resolve import resolve

        return resolve(config)

    def notices(self, config: Config) -> list[str]:
        if config.rules["split"] != "holdout":
            return []
        return ["These are the holdout scenes. Change nothing because of what you see here, or they stop being one."]

    def fingerprint(self, player: Player) -> str:
        from lab.games.factory_sim.program.source import read_program
        from lab.policy.llm_credentials import asks_a_model, model_identity

        if asks_a_model(player):
            return model_identity(player, PROVIDER)
        return read_program(player) if player.file else str(player.baseline)

    def files(self, player: Player) -> list[Path]:
        return [player.file] if player.file else []

    def reference_score(self, task: str) -> float:
        return 1.0

    async def prepare(self, config: Config) -> None:
        self._check_machine(config.players, config.rules["mode"])

    async def play(self, match: Match, folder: Path, emit: Callable[[GameEvent], None]) -> Outcome:
        from lab.games.factory_sim.match import ToolMatch

        self._check_machine(match.players, match.rules["mode"])
        return await ToolMatch(match, folder, emit).play(self._confined)

    def _check_machine(self, players: Iterable[Player], mode: str) -> None:
        from lab.policy.llm_credentials import asks_a_model, missing_model

        for player in players:
            if asks_a_model(player) and (problem := missing_model(player, PROVIDER)):
                raise LabError(f"{problem} On this task no script stands in for a model.")
            runs_a_program = player.file or (asks_a_model(player) and mode == "program")
            if runs_a_program and self._confined and (problem := confinement_problem()):
                raise LabError(problem)


@cache
def _edition() -> str:
    from importlib.metadata import version

    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return f"factory-sim {version('factory-sim')}+{digest.hexdigest()[:12]}"
