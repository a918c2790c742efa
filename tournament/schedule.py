"""Which matches a config asks for, and what identifies each."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import comb

from tournament.config import Config, Player
from tournament.game import Game, Match
from tournament.records import Entrant, Fixture, Plan


@dataclass(frozen=True)
class Schedule:
    plan: Plan
    matches: tuple[Match, ...]  # in the order of plan.matches


def schedule(config: Config, game: Game) -> Schedule:
    """Round by round, so that a run stopped early has treated its players alike."""
    entrants = {player.name: Entrant(player.name, version_of(player, game)) for player in config.players}
    fixtures, matches = [], []
    for round_, task, group in product(range(config.rounds), config.tasks, _groups(config)):
        shift = round_ % len(group)
        players = group[shift:] + group[:shift]
        seated = tuple(entrants[player.name] for player in players)
        seed = config.seed + round_
        id_ = _match_id(config, task, seed, seated)
        fixtures.append(Fixture(id_, task, seed, config.world, seated))
        matches.append(Match(id_, task, seed, config.world, config.clock, config.rules, players))
    references = {task: game.reference_score(task) for task in config.tasks}
    plan = Plan(config.name, config.world, tuple(entrants.values()), references, tuple(fixtures))
    return Schedule(plan, tuple(matches))


def count_matches(config: Config) -> int:
    fixed = config.format == "gauntlet"
    return config.rounds * len(config.tasks) * comb(len(config.players) - fixed, config.seats - fixed)


def version_of(player: Player, game: Game) -> str:
    return _digest([game.fingerprint(player), player.env])


def _groups(config: Config) -> Iterator[tuple[Player, ...]]:
    if config.format == "gauntlet":
        challenger, *others = config.players
        return ((challenger, *rest) for rest in combinations(others, config.seats - 1))
    return combinations(config.players, config.seats)


def _match_id(config: Config, task: str, seed: int, seated: tuple[Entrant, ...]) -> str:
    """Stored runs resume by this id, so its recipe is part of the run folder's format."""
    players = [[entrant.name, entrant.version] for entrant in seated]
    digest = _digest([config.rules, task, config.world, config.clock, seed, players])
    names = "-vs-".join(slug(entrant.name) for entrant in seated)
    return f"{slug(task)}-s{seed}-{names}-{digest}"


def slug(text: str) -> str:
    """A short part of a file name that is safe on any file system."""
    return "_".join(re.findall(r"[a-z0-9]+", text.lower()))[:32] or "_"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
