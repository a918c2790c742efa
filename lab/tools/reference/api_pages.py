"""The pages of FLE's tools, classes and enumerations."""

import ast
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from lab.tools.reference.facts import Function, Model, facts, tool_notes
from lab.tools.reference.page import Block, Code, Page, SectionTitle, Table, listed

_WIDTH = 76


def tool_page(name: str) -> Page:
    notes, signature = tool_notes()[name], _signature(name, facts().tools[name])
    blocks: list[Block] = [Code(signature), SectionTitle("Example"), Code(notes.example)]
    if notes.bugs:
        blocks += [SectionTitle("Known bugs"), *notes.bugs]
    if docstring := _fle_docstring(name):
        blocks += [SectionTitle("FLE's own description"), Code(docstring, "text")]
    return Page(
        name, "tool", notes.summary, blocks, {"signature": signature, "example": notes.example, "bugs": notes.bugs}
    )


def tools_page() -> Page:
    rows = [(name, tool_notes()[name].summary) for name in facts().tools]
    summary = f"What a program can call in FLE {facts().fle_version}."
    return Page("tools", "list", summary, [Table(("Tool", "What it does"), rows)], {"tools": dict(rows)})


def model_page(name: str) -> Page:
    fields: dict[str, str] = {}
    methods: dict[str, Function] = {}
    for model in _lineage(name):
        fields |= model.fields | model.properties
        methods |= model.methods
    blocks: list[Block] = [Table(("Attribute", "Type"), list(fields.items()))] if fields else []
    if methods:
        blocks += [SectionTitle("Methods"), Code("\n".join(_signature(*each) for each in methods.items()))]
    prototypes = [f"`Prototype.{key}`" for key, each in facts().enumerations["Prototype"].items() if each.model == name]
    bases = facts().models[name].bases
    summary = f"A class of FLE's{', a kind of ' + ' and '.join(bases) if bases else ''}."
    return Page(
        name,
        "class",
        summary,
        [*blocks, *[f"The class of {listed(prototypes)}."] * bool(prototypes)],
        {"attributes": fields},
    )


def enumeration_page(name: str) -> Page:
    values = {key: member.value for key, member in facts().enumerations[name].items()}
    table = Table(("In a program", "In the game"), [(f"{name}.{key}", str(value)) for key, value in values.items()])
    return Page(name, "enumeration", f"Its {len(values)} members.", [table], {"members": values})


def _lineage(name: str) -> Iterator[Model]:
    model = facts().models[name]
    for base in model.bases:
        yield from _lineage(base)
    yield model


def _signature(name: str, function: Function) -> str:
    line = f"{name}({', '.join(function.parameters)}) -> {function.returns}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {each}," for each in function.parameters), f") -> {function.returns}"])


def _fle_docstring(tool: str) -> str | None:
    """From the installed source, since importing FLE takes seconds."""
    spec = find_spec("fle")
    assert spec and spec.origin
    tree = ast.parse((Path(spec.origin).parent / "env/tools/agent" / tool / "client.py").read_bytes())
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name == "__call__")
    text = ast.get_docstring(next(calls))
    return text if text and ":param" in text else None
