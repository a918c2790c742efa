"""What an author's Python source says, found without running it."""

import ast
import warnings
from collections.abc import Iterable


def nodes_of(source: bytes) -> list[ast.AST]:
    return list(ast.walk(_parsed(source)))


def statements_of(source: bytes) -> list[ast.AST]:
    """At any depth, in the order of `nodes_of`. Leaving out the expressions takes a tenth of the time."""
    found: list[ast.AST] = [_parsed(source)]
    for node in found:
        for field in ("body", "handlers", "orelse", "finalbody", "cases"):
            found += getattr(node, field, ())
    return found


def _parsed(source: bytes) -> ast.Module:
    """Empty if it does not parse. Should it be run, its own process will say what is wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def strings_in(nodes: Iterable[ast.AST]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def imported_packages(nodes: Iterable[ast.AST]) -> set[str]:
    """The top-level names of the absolute imports."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}
