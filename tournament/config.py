"""A tournament's settings. What tasks, worlds, clocks, rules and baselines exist is the game's business."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StrictInt

MAX_CONFIG_BYTES = 1_000_000
MAX_MATCHES = 100_000
MAX_PLAYERS = 256
MAX_SEATS = 4
MAX_NAME_LENGTH = 64

SOURCES = ("baseline", "file", "module", "command", "image", "prompt")

Format = Literal["round-robin", "gauntlet", "solo"]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Text = Annotated[str, Field(min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Player(_Table):
    """A named policy. Once loaded it has exactly one source, its paths are absolute and its file exists."""

    name: Name
    baseline: Text | None = None
    file: Path | None = None
    module: Text | None = None
    command: Annotated[tuple[str, ...], Field(min_length=1)] | None = None  # with `image`, its entry point
    image: Text | None = None
    prompt: Text | None = None
    cpus: Annotated[FiniteFloat, Field(ge=0.01)] | None = None  # these two limit an image's container
    memory_mb: Annotated[StrictInt, Field(ge=16, le=2**20)] | None = None
    data: tuple[Path, ...] = ()  # files that the policy reads: they count in its version, and travel with it
    cwd: Path = Path()  # where the policy runs and its module is found: by default the config's folder
    env: dict[str, str] = Field(default={}, repr=False)  # the values are secret


class Expectation(_Table):
    player: str
    beats: str | None = None
    min_score: FiniteFloat | None = None
    max_error_steps: Annotated[StrictInt, Field(ge=0)] | None = None


class Config(_Table):
    """`Game.resolve` fills in `tasks`, `world`, `clock` and `rules` where they are empty."""

    name: Name = "tournament"
    format: Format = "round-robin"
    variant: Text | None = None  # once loaded, it is replaced by the settings that it stands for
    tasks: Annotated[tuple[Text, ...], Field(min_length=1)] = ()
    rounds: Annotated[StrictInt, Field(ge=1)] = 1
    seats: Annotated[StrictInt, Field(ge=1, le=MAX_SEATS)] = 2
    seed: Annotated[StrictInt, Field(ge=0, lt=2**32)] = 0
    world: Text = ""
    clock: Text = ""
    rules: dict[str, Any] = {}
    references: dict[str, Annotated[FiniteFloat, Field(gt=0, strict=True)]] = {}  # in place of the game's own
    players: Annotated[tuple[Player, ...], Field(min_length=1, max_length=MAX_PLAYERS)]
    expect: tuple[Expectation, ...] = ()
