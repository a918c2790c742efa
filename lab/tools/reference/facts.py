"""What FLE offers a program. `python -m scripts.reference` reads it from FLE, and a test holds the two equal."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec


class Function(msgspec.Struct):
    parameters: list[str]  # each as Python writes it
    returns: str


class Model(msgspec.Struct):
    """A class of what tools take and return, without what it inherits."""

    bases: list[str]
    fields: dict[str, str]  # the type of each
    optional: list[str]  # the fields that have a default
    properties: dict[str, str]
    methods: dict[str, Function]


class EnumMember(msgspec.Struct):
    """Of an enumeration."""

    value: str | int  # for a thing in the game, the game's name
    model: str | None = None  # the class of a prototype once it is placed


class TaskFacts(msgspec.Struct):
    goal: str
    item: str | None
    quota: int | None


class Facts(msgspec.Struct):
    fle_version: str
    tools: dict[str, Function]
    models: dict[str, Model]
    enumerations: dict[str, dict[str, EnumMember]]
    aliases: dict[str, str]  # such as `NORTH` for `Direction.UP`, and `StoneFurnace` for `Furnace`
    from_library: dict[str, str]  # the module of each name that FLE takes from Python's library
    tasks: dict[str, TaskFacts]
    starting_inventory: dict[str, int]


class ToolNotes(msgspec.Struct, forbid_unknown_fields=True):
    summary: str
    example: str
    bugs: list[str] = []
    # Where FLE's annotations are missing or wrong.
    types: dict[str, str] = {}
    parameters: list[str] | None = None
    returns: str | None = None


@cache
def facts() -> Facts:
    return msgspec.json.decode((files(__package__) / "fle.json").read_bytes(), type=Facts)


@cache
def tool_notes() -> dict[str, ToolNotes]:
    text = (files(__package__) / "tool_notes.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), dict[str, ToolNotes])
