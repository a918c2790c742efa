"""The factory-sim tasks as a game that tournaments play."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lab.games.base import BaseGame
from lab.games.factory_sim import BASELINES, PROVIDER, TASKS, WORLD, require
from lab.process.sandbox import confinement_problem
from tournament.errors import LabError

if TYPE_CHECKING:
    from tournament.config.model import Config, Player
    from tournament.events import EmitGameEvent
    from tournament.game import Match, Needed, Outcome


class FactorySim(BaseGame):
    name = WORLD
    tasks = TASKS
    baselines = BASELINES
    own_rules = ("split", "mode")
    deciding_code = (
        "lab/games/factory_sim",
        "!lab/games/factory_sim/resolve.py",
        "!lab/games/factory_sim/mcp_episode.py",
        "lab/process",
        "!lab/process/subreaper.py",
        "lab/seat/tiles.py",
        "lab/policy/llm_credentials.py",
        "players/clock.py",
        "players/providers",
    )
    deciding_packages = ("factory-sim",)

    def code_version(self) -> str:
        require()
        return super().code_version()

    def resolve(self, config: Config) -> Config:
        require()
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

    def needed_by_worker(self, process: Player) -> Needed:
        return dict.fromkeys(self.files(process), True)

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        self._check_machine(config.players, config.rules["mode"])

    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome:
        from lab.games.factory_sim.match import FactorySimMatch

        self._check_machine(match.players, match.rules["mode"])
        return await FactorySimMatch(match, folder, emit).play(self.confined)

    def _check_machine(self, players: Iterable[Player], mode: str) -> None:
        from lab.policy.llm_credentials import asks_a_model, missing_model

        for player in players:
            if asks_a_model(player) and (problem := missing_model(player, PROVIDER)):
                raise LabError(f"{problem} On this task no script stands in for a model.")
            runs_a_program = player.file or (asks_a_model(player) and mode == "program")
            if runs_a_program and self.confined and (problem := confinement_problem()):
                raise LabError(problem)
