"""A page of the reference, which each view draws in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Cell = str | float


@dataclass(frozen=True)
class SectionTitle:
    text: str


@dataclass(frozen=True)
class Code:
    text: str
    language: str = "python"


@dataclass(frozen=True)
class Table:
    titles: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def holds_numbers(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


Block = str | SectionTitle | Code | Table  # A string is a paragraph, with `code` in backticks.


@dataclass(frozen=True)
class Page:
    name: str
    kind: str
    summary: str
    blocks: Sequence[Block]
    data: dict[str, Any] = field(default_factory=dict)  # the same facts, for a program

    def markdown(self) -> str:
        return "\n\n".join([f"# {self.name} ({self.kind})", self.summary, *map(_markdown, self.blocks)]) + "\n"


def figure(value: Cell) -> str:
    """Prices run from a thousandth to millions."""
    if isinstance(value, str):
        return value
    if 0 < abs(value) < 1:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:,.2f}".rstrip("0").rstrip(".")


def listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "nothing"


def _markdown(block: Block) -> str:
    match block:
        case SectionTitle(text):
            return f"## {text}"
        case Code(text, language):
            return f"```{language}\n{text.rstrip()}\n```"
        case Table(titles, rows):
            lines = [titles, ["---"] * len(titles), *rows]
            return "\n".join(
                f"| {' | '.join(figure(cell).replace('|', chr(92) + '|') for cell in line)} |" for line in lines
            )
    return block
