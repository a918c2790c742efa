"""The stub of `players.fle_api`, and the list of its names.

In the stub a prototype carries the class of its entity, so that `place_entity(Prototype.StoneFurnace)` is a `Furnace`.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from graphlib import TopologicalSorter

from lab.tools.reference.facts import EnumMember, Facts, Function, Model, tool_notes

_HEADER = '"""Written by `python -m scripts.reference` from FLE {version}. Do not edit."""\n'
_PRELUDE = """
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from enum import Enum
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, dataclass_transform, overload

from typing_extensions import TypeVar

_Placed = TypeVar("_Placed", covariant=True, default=Any)
_Listed = TypeVar("_Listed", covariant=True, default=Any)
_Built = TypeVar("_Built", bound=Entity)
_Same = TypeVar("_Same", bound=Entity | EntityGroup)

@dataclass_transform(kw_only_default=True, eq_default=False)
class _Model:
    def model_dump(self, **options: Any) -> dict[str, Any]: ...
    def model_copy(self, **options: Any) -> Self: ...

class _Prototypes(type):
    def __iter__(cls) -> Iterator[Prototype]: ...
    @property
    def __members__(cls) -> dict[str, Prototype]: ...

prototype_by_name: dict[str, Prototype]
player_location: Position

def log(*values: object) -> None: ...
"""
_PROTOTYPE = """class Prototype(Generic[_Placed, _Listed], metaclass=_Prototypes):
    name: str
    value: tuple[str, Any]
    prototype_name: str
    entity_class: Any
    WIDTH: float
    HEIGHT: float"""
_EXTRA_NAMES = ["log", "player_location", "prototype_by_name"]
_GROUPED = ("TransportBelt", "UndergroundBelt", "Pipe", "ElectricityPole", "Entity")  # may be listed as a group

# For each tool, its overloads: what to replace in the signature, and the result.
_PLACES = [("entity: Prototype", "entity: Prototype[_Built, Any]", "_Built")]
_TYPED = {
    "place_entity": _PLACES,
    "place_entity_next_to": _PLACES,
    "get_entity": [("entity: Prototype", "entity: Prototype[Any, _Listed]", "_Listed")],
    "get_entities": [
        ("set[Prototype] | Prototype = set()", "Prototype[Any, _Listed]", "list[_Listed]"),
        ("set[Prototype] | Prototype = set()", "set[Prototype] = ...", "list[Any]"),
    ],
    "insert_item": [("target: Entity | EntityGroup", "target: _Same", "_Same")],
    "rotate_entity": [("entity: Entity", "entity: _Built", "_Built")],
    "set_entity_recipe": [("entity: Entity", "entity: _Built", "_Built")],
}


def stub(facts: Facts) -> str:
    lines = [_HEADER.format(version=facts.fle_version), "# ruff: noqa: UP035"]
    lines += [f"from {module} import {name} as {name}" for name, module in facts.from_library.items()]
    lines.append(_PRELUDE)
    for name in TopologicalSorter({name: model.bases for name, model in facts.models.items()}).static_order():
        lines += _model(name, facts.models[name])
    for name, members in facts.enumerations.items():
        lines += _enumeration(name, members)
    for name, target in facts.aliases.items():
        lines.append(f"{name}: TypeAlias = {target}" if target in facts.models else f"{name}: Direction")
    for name, tool in facts.tools.items():
        lines += _tool(name, tool)
    return _formatted("\n".join(lines), "players/fle_api.pyi")


def names_module(facts: Facts) -> str:
    values = sorted([*facts.models, *facts.enumerations, *facts.aliases, *_EXTRA_NAMES[1:]])
    return _formatted(
        f"{_HEADER.format(version=facts.fle_version)}\nTOOLS = {_words([*facts.tools, _EXTRA_NAMES[0]])}\n"
        f"VALUES = {_words(values)}\nFROM_LIBRARY = {facts.from_library!r}\n",
        "players/_harness/fle_names.py",
    )


def _words(words: list[str]) -> str:
    return f'"""\n{textwrap.fill(" ".join(words), 120)}\n""".split()  # noqa: SIM905'


def _tool(name: str, tool: Function) -> Iterator[str]:
    notes = tool_notes()[name]
    paragraphs = [notes.summary, *(f"Known bug: {bug}" for bug in notes.bugs)]
    text = "\n\n".join(textwrap.fill(each, 108, initial_indent="    ", subsequent_indent="    ") for each in paragraphs)
    overloads = _TYPED.get(name, [("", "", tool.returns)])
    for old, new, returns in overloads:
        parameters = ", ".join(tool.parameters)
        assert old in parameters, f"FLE has changed {name}"
        parameters = re.sub(r"= (Position\(.*?\))", "= ...", parameters.replace(old, new, 1))
        parameters = parameters.replace("set[Prototype]", "AbstractSet[Prototype]")
        yield "@overload\n" * (len(overloads) > 1) + f'def {name}({parameters}) -> {returns}:\n    """{text.strip()}"""'


def _model(name: str, model: Model) -> Iterator[str]:
    yield f"class {name}({', '.join(model.bases) or '_Model'}):"
    body = [f"{field}: {kind}{' = ...' * (field in model.optional)}" for field, kind in model.fields.items()]
    if name == "Position":  # the one class that takes its fields in order
        body.append("def __init__(self, x: float, y: float) -> None: ...")
    for attribute, kind in model.properties.items():
        body += ["@property", f"def {attribute}(self) -> {kind}: ..."]
    for method, function in model.methods.items():
        body.append(f"def {method}({', '.join(['self', *function.parameters])}) -> {function.returns}: ...")
    yield from (f"    {line}" for line in body or ["..."])


def _enumeration(name: str, members: dict[str, EnumMember]) -> Iterator[str]:
    if name == "Prototype":
        # Inside the class, a member would hide the model of the same name.
        yield from (
            f"_{model}: TypeAlias = {model}"
            for model in sorted({each.model or "" for each in members.values()})
            if model
        )
        yield _PROTOTYPE
        for key, member in members.items():
            placed = f"_{member.model}" if member.model else "None"
            yield f"    {key}: ClassVar[Prototype[{placed}, {'Any' if member.model in _GROUPED else placed}]]"
    elif name == "Resource":
        yield "class Resource(tuple[str, Any]):"
        yield from (f"    {key}: ClassVar[Resource]" for key in members)
    else:
        yield f"class {name}(Enum):"
        first = {member.value: key for key, member in reversed(members.items())}
        for key, member in members.items():
            yield (
                f"    {key} = {member.value!r}" if first[member.value] == key else f"    {key} = {first[member.value]}"
            )


def _formatted(text: str, name: str) -> str:
    for command in (["check", "--quiet", "--fix-only", "--select", "I"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--line-length", "120", "--stdin-filename", name]
        text = subprocess.run(ruff, input=text, capture_output=True, text=True, check=True).stdout
    return text
