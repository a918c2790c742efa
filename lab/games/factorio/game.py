"""The league's game: FLE's tasks on Factorio, or on the embedded engine."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lab.games.base import BaseGame
from lab.seat import OPEN_PLAY, TASK_KEYS, ForkServer, confinement_problem
from tournament.errors import LabError

if TYPE_CHECKING:
    from lab.seat import SeatSpec
    from lab.seat.cache.seat import StepCache
    from lab.seat.resumable import PackedSeat, ResumableSeat
    from tournament.config.model import Config, Player
    from tournament.events import EmitGameEvent
    from tournament.game import Match, Outcome

# Throughput tasks count against FLE's quota. Open play's reference is on the same scale: the burner baseline
# scores about 23 times this, and 23 times the iron plate quota.
OPEN_PLAY_REFERENCE = 4_000.0
ITEM_QUOTA, FLUID_QUOTA = 16.0, 250.0
FLUID_TASKS = ("crude_oil_throughput", "petroleum_gas_throughput", "sufuric_acid_throughput")


class Factorio(BaseGame):
    name = "Factorio"
    tasks = TASK_KEYS
    baselines = ("idle", "handcraft", "burner", "engineer", "llm")
    deciding_code = (
        "lab/compiled.py",
        "lab/engine",
        "lab/seat",
        "lab/process",
        "!lab/process/subreaper.py",
        "lab/games/factorio",
        "!lab/games/factorio/resolve.py",
        "!lab/games/factorio/uris.py",
        "lab/policy/budget.py",
        "lab/policy/forking_launcher.py",
        "lab/policy/launcher.py",
        "lab/policy/llm_credentials.py",
        "lab/policy/sources.py",
        "lab/policy/start*.py",
        "lab/containers/container_spec.py",
        "lab/containers/policy.py",
        "players/clock.py",
    )
    deciding_packages = ("factorio-learning-environment", "lupa")

    _cache: StepCache | None = None  # once a match has been prepared

    async def __aenter__(self) -> Self:
        await self._start_forks()
        self._used = self._released = False
        self._switching = asyncio.Lock()

        from lab.games.factorio.worlds import Worlds
        from lab.policy.forking import ForkingLaunchers

        self.worlds, self.launchers = Worlds(), ForkingLaunchers()
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            if not self._released:
                await self.forks.__aexit__(*exception)
        finally:
            await asyncio.gather(self.worlds.close(), self.launchers.close())

    async def release_if_unused(self) -> None:
        async with self._switching:
            if not (self._used or self._released):
                self._released = True
                await self.forks.__aexit__()

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        for player in config.players:
            if player.image:
                self.fingerprint(player)  # raises if the image is missing
        await self._prepare(config.world, config.seats, config.players, emit)

    def resolve(self, config: Config) -> Config:
        from lab.games.factorio.resolve import resolve

        return resolve(config)

    def notices(self, config: Config) -> list[str]:
        from lab.games.factorio.resolve import notices

        return notices(config)

    def variants(self) -> dict[str, dict[str, object]]:
        rules = {"wall_clock_budget_seconds": 3000}
        return {
            "open_play": {"tasks": [OPEN_PLAY], "seats": 2, "rules": rules},
            "iron_plate_throughput": {"tasks": ["iron_plate_throughput"], "seats": 2, "rules": rules},
            "solo": {"tasks": [OPEN_PLAY], "seats": 1, "rules": rules},
        }

    @property
    def cache(self) -> StepCache | None:
        """None before `prepare`, or if it is off."""
        return self._cache

    def spare_jobs(self, config: Config) -> int:
        """A seat whose episode another is playing waits for that one's steps."""
        return 2 if config.world == "embedded" and config.seats > 1 and self._cache else 0

    def reference_score(self, task: str) -> float:
        if task == OPEN_PLAY:
            return OPEN_PLAY_REFERENCE
        return FLUID_QUOTA if task in FLUID_TASKS else ITEM_QUOTA

    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome:
        from lab.games.factorio.match import FactorioMatch

        await self._prepare(match.world, len(match.players), match.players, emit)
        cache = None if match.is_retry else self._cache
        played = FactorioMatch(match, folder, emit, self.confined, self.launchers)
        return await played.play(self.forks, self.worlds, cache)

    async def fork_server(self) -> ForkServer:
        """Started again if it was released, and kept from now on."""
        if self.confined and (problem := confinement_problem()):
            raise LabError(problem)
        async with self._switching:
            self._used = True
            if self._released:
                await self._start_forks()
                self._released = False
        return self.forks

    async def resumable_seat(self, spec: SeatSpec, steps: int, packed: PackedSeat | None = None) -> ResumableSeat:
        """An open seat, which takes the first `steps`, those of a replay, from the cache where it can."""
        from lab.seat.cache.seat import CachedSeat
        from lab.seat.resumable import ResumableSeat

        seat = ResumableSeat(await self.fork_server(), spec)
        if packed:
            seat.unpack(packed)
            return seat
        if steps:
            self._open_cache(lambda problem: None)
            if self._cache and self._cache.serves(spec):
                seat = CachedSeat(self._cache, spec, steps, holds_secret=lambda text: False)  # A replay holds none.
        await seat.open()
        return seat

    async def _start_forks(self) -> None:
        self.forks = await ForkServer(first_seed=self.first_seed).__aenter__()

        from lab.versions.installed_code import InstalledCode
        from lab.versions.lab_code import source_files

        self._cache = None
        self._code_to_cache = None if self.fresh else InstalledCode(source_files(self.deciding_code))

    def _open_cache(self, notify: Callable[[str], None]) -> None:
        """Once for each fork server."""
        from lab.seat.cache.seat import StepCache
        from lab.seat.cache.store import StepStore

        if self._code_to_cache and (store := StepStore.of_user()).limit_bytes:
            if problem := store.problem():
                notify(problem)
            else:
                self._cache = StepCache(self.forks, store, self._code_to_cache)
        self._code_to_cache = None

    async def _prepare(self, world: str, seats: int, players: Sequence[Player], emit: EmitGameEvent) -> None:
        from lab.policy.start import addresses_for
        from tournament.events import Waiting

        await self.fork_server()
        for player in players:
            await addresses_for(player, self.worlds.docker)  # raises if a container could not reach the game

        def notify(message: str) -> None:
            emit(Waiting(message=message))

        self._open_cache(notify)
        await self.worlds.prepare(world, seats, notify)
