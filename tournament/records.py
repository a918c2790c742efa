"""The plain facts of a run, as events carry them and the run folder stores them."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class Entrant(Struct, frozen=True):
    name: str
    version: str  # a digest of the policy's content and variables


class Fixture(Struct, frozen=True):
    """A scheduled match, without anything secret."""

    id: str
    task: str
    seed: int
    world: str
    players: tuple[Entrant, ...]  # in seat order


class Plan(Struct, frozen=True):
    """What a run is meant to play. Standings count these matches and no others."""

    name: str
    world: str
    players: tuple[Entrant, ...]
    references: dict[str, float]  # each task's fixed scale
    matches: tuple[Fixture, ...]
    engine: str = ""  # the version of whatever decides a result


class SeatOutcome(Struct, frozen=True, kw_only=True):
    score: float  # what standings count
    steps: int  # programs run
    error_steps: int = 0
    noop_steps: int = 0  # strikes
    fallback_steps: int = 0  # a stand-in replied in the policy's place
    unreliable: str | None = None  # why the score should not be trusted, if it should not
    policy_failures: int = 0  # counted by the runner, from the game's events


class MatchRecord(Struct, frozen=True, kw_only=True):
    """A finished match: match.json."""

    fixture: Fixture
    engine: str
    aliases: list[str]  # what the policies were told that the seats are called
    clock: str
    rules: dict[str, Any]
    seats: tuple[SeatOutcome, ...]
    finished_at: datetime


class Fault(Struct, frozen=True):
    """Why a match has no result: fault.json."""

    message: str
    traceback: str = ""


class HeadToHead(Struct, frozen=True):
    """How often a player's score was above, equal to and below a rival's in the same match."""

    wins: int = 0
    draws: int = 0
    losses: int = 0


class Standing(Struct, frozen=True, kw_only=True):
    rank: int | None  # None until the player has finished a match
    name: str
    mean: float | None  # one task: the mean score; several: the mean of score / reference
    ci_low: float | None  # the mean's 95% interval, which takes two seeds
    ci_high: float | None
    not_apart_from: tuple[str, ...] | None  # players whose means may be the same; None if that was not tested
    wins: int
    draws: int
    losses: int
    episodes: int
    seeds: int
    error_steps: int
    noop_steps: int
    fallback_steps: int
    error_rate: float  # each a share of the steps that the player was asked to play
    strike_rate: float
    fallback_rate: float
    policy_failures: int
    unreliable: int  # episodes
    faults: int  # matches that the host spoilt, which are not scored
    tasks: dict[str, float]  # the mean raw score of each task played
    versus: dict[str, HeadToHead]
    world: str
