"""What the lab asks of a game, with the answers that suit most games.

`lab` launches FLE before it reads its arguments, because FLE takes longest to load. So this module and each
game's `game.py` import anything heavy, such as pydantic or aiohttp, inside the method that needs it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from tournament.config.model import Config, Player
    from tournament.events import EmitGameEvent
    from tournament.game import Match, Needed, Outcome, Versions


class BaseGame(ABC):
    """Implements `tournament.game.Game`, which describes the methods, and `Games` with only this game on offer."""

    name: ClassVar[str]  # in messages, and as the `world` of its results unless it has several worlds
    tasks: ClassVar[tuple[str, ...]] = ()  # a config with one of these is played by this game
    baselines: ClassVar[tuple[str, ...]] = ()
    own_rules: ClassVar[tuple[str, ...]] = ()  # rules that only this game has, and that a flag can set
    has_lab_replays: ClassVar[bool] = True  # its replay.json is in the format of `lab.replay`
    deciding_code: ClassVar[tuple[str, ...]] = ()  # see `lab.versions.lab_code.source_files`
    deciding_packages: ClassVar[tuple[str, ...]] = ()
    first_seed = 0  # for which `__aenter__` may get ready. It changes no result.

    def __init__(self, unconfined: bool = False, fresh: bool = False) -> None:
        self.confined = not unconfined
        self.fresh = fresh  # reuse nothing of other matches

    @abstractmethod
    def resolve(self, config: Config) -> Config: ...

    @abstractmethod
    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        return None

    async def release_if_unused(self) -> None:
        """Another game is about to be played. End what `__aenter__` launched, unless a match has needed it."""
        return

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        return None

    def pick(self, subject: Config | Match) -> Self:
        return self

    def variants(self) -> dict[str, dict[str, Any]]:
        return {}

    def notices(self, config: Config) -> list[str]:
        return []

    def spare_jobs(self, config: Config) -> int:
        return 0

    def reference_score(self, task: str) -> float:
        return 1.0

    def code_version(self) -> str:
        from lab.versions.lab_code import code_version

        return code_version(self.deciding_code, self.deciding_packages)

    def fingerprint(self, player: Player) -> str:
        from lab.versions.policy_code import fingerprint

        return fingerprint(player)

    def files(self, player: Player) -> list[Path]:
        from lab.versions.policy_code import policy_files

        return policy_files(player)

    def processes(self, players: Iterable[Player]) -> dict[str, Player]:
        return {player.name: player for player in players}

    def versions(self, run: Path) -> Versions:
        from lab.versions.store import RunVersions

        return RunVersions(run)

    def needed_by_worker(self, process: Player) -> Needed:
        from lab.versions.cluster import needed_at_first

        return needed_at_first(process)

    def from_worker(self, process: Player, inputs: Any, root: Path) -> tuple[Any, Needed]:
        from lab.versions.cluster import from_worker

        return from_worker(process, inputs, root)
