"""What goes into a seat and what comes out of it. Every field is plain JSON data."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from lab.seat.tasks import OPEN_PLAY

ClockMode = Literal["league", "paused"]

OUTPUT_LIMIT = 65_536  # characters of a program's output that reach the policy
MOST_HABITS = 10  # warnings about FLE's habits that one step gets from its evaluator, and from its tools
HABIT_LIMIT = 300  # characters of each
OUT_OF_MEMORY_EXIT_CODE = 251  # of a program process whose variables leave it no room to go on


class SeatLost(Exception):
    """The seat's world or host never came up, or died. The message says why."""


@dataclass(frozen=True)
class Server:
    """A running Factorio server's RCON port."""

    host: str
    port: int
    password: str = field(repr=False)
    patience_seconds: float = 20  # A server that is silent for longer counts as dead.

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True)
class SeatSpec:
    task: str = OPEN_PLAY
    seed: int = 0
    clock: ClockMode = "league"
    game_speed: float = 10
    program_timeout_seconds: float = 45
    server: Server | None = None  # None is the embedded engine
    fast: bool = True  # FLE's instant actions; only a server can do without them
    confined: bool = True


@dataclass(frozen=True)
class Briefing:
    """What a policy is told before its first step, and the map as a replay shows it."""

    task_key: str
    goal_description: str
    agent_instructions: str | None
    starting_inventory: dict[str, int]
    api_docs: str
    map: dict[str, Any]  # bounds, resources, water, trees, spawn


class Snapshot(TypedDict):
    """The world after a step, under the keys of a replay's step."""

    tick: int
    character: dict[str, float]
    entities: list[list[Any]]  # name, x, y, direction, status, width, height
    belts: list[list[float]]  # x, y, direction
    pipes: list[list[float]]  # x, y
    inventory: dict[str, int]
    flows_output: dict[str, float]


@dataclass(frozen=True)
class StepOutcome:
    """One step's result. After a noop `output` is empty and `error` is false."""

    output: str  # already clipped to the protocol's limit
    error: bool  # the program raised or timed out
    score: float  # the task's metric, as in the observation
    production_score: float
    throughput: float | None  # the latest check; None outside throughput tasks
    observation_json: str  # the next `observation` object, encoded, with `last_program` filled in
    snapshot: Snapshot
    league_seconds: float  # how long the league would have taken over this seat so far
    warnings: list[str]  # for the author, never for the wire
    unreliable: bool  # the step used something that the engine refuses or lacks
    score_before_overdraft: float | None = None  # see `FinalOutcome`


@dataclass(frozen=True)
class FinalOutcome:
    score: float  # what the task is ranked by
    production_score: float
    throughput: float | None  # from the holdout verification; None outside throughput tasks
    tick: int
    league_seconds: float
    warnings: list[str]
    unreliable: bool
    # Set once an action has paid out far more than its step had time for. Standings count this, not `score`.
    score_before_overdraft: float | None = None
