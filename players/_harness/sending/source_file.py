"""One of the author's files: where it binds each name, and which names a piece of it reads."""

import ast
import dis
import importlib.util
import sys
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import CodeType
from typing import Any, TypeGuard

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


class CannotSend(TypeError):
    """Something that has no form in the game."""


@dataclass(frozen=True)
class Excerpt:
    line: int
    text: str  # ends with a line break


class SourceFile:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        module, path = variables["__name__"], variables.get("__file__")
        if spec := variables.get("__spec__"):
            module = spec.name
        # Its name in the game and in tracebacks, which is the same on every machine.
        self.name: str = module.replace(".", "/") + ("/__init__.py" if "__path__" in variables else ".py")
        if module == "__main__" and path:
            self.name = Path(path).name
        if not (path or "__path__" in variables):
            raise CannotSend("it was typed in and has no file. Put it in a .py file")
        self._source = _read(path)
        self.main_block, self.bindings = self._source.main_block, self._source.bindings
        self.lazy_annotations = self._source.lazy_annotations

    @property
    def import_order(self) -> int:
        """Python moves a module to the end of `sys.modules` once it has run, so after all that it imports."""
        name = self.variables["__name__"]
        return list(sys.modules).index(name) if name in sys.modules and name != "__main__" else len(sys.modules)

    def imported_module(self, statement: ast.ImportFrom) -> str:
        name = "." * statement.level + (statement.module or "")
        return importlib.util.resolve_name(name, self.variables.get("__package__"))

    def definition_at(self, line: int) -> Definition:
        for node in ast.walk(self._source.tree):
            if isinstance(node, Definition) and _first_line(node) == line:
                return node
        raise CannotSend(f"{self.name} has changed since it was imported")

    def statements_building(self, name: str) -> list[ast.stmt]:
        """Those at the top of the file that assign to a variable, to its items, or call its methods."""
        outside = (
            each for each in self._source.tree.body if not (isinstance(each, Definition) or _is_main_guard(each))
        )
        return [each for each in outside if any(_changed_name(node) == name for node in ast.walk(each))]

    def excerpt(self, *statements: ast.stmt, header: str = "if True:") -> Excerpt:
        """The lines of neighbouring statements. Indented ones get `header`, as dedenting would alter their strings."""
        first, last = statements[0], statements[-1]
        if len(statements) == 1 and not isinstance(first, Definition) and not hasattr(first, "body"):
            return Excerpt(first.lineno, f"{ast.get_source_segment(self._source.text, first)}\n")
        line = _first_line(first)
        text = "".join(f"{each}\n" for each in self._source.text.split("\n")[line - 1 : last.end_lineno])
        return Excerpt(line - 1, f"{header}\n{text}") if text[0].isspace() else Excerpt(line, text)


class _Source:
    def __init__(self, text: str) -> None:
        self.text, self.tree = text, ast.parse(text)
        self.main_block: list[ast.stmt] = []
        self.bindings: dict[str, list[ast.stmt]] = defaultdict(list)  # a star import is under "*"
        for statement in self.tree.body:
            if _is_main_guard(statement):
                self.main_block = statement.body
            for name, binding in _bindings(statement, statement):
                self.bindings[name].append(binding)
        self.bindings = dict(self.bindings)
        self.lazy_annotations = any(
            isinstance(each, ast.ImportFrom) and each.module == "__future__"
            for each in self.bindings.get("annotations", ())
        )


@cache  # Once, so that saving a file in mid-match does not mix two versions of it.
def _read(path: str | None) -> _Source:
    if path is None:  # a folder without `__init__.py`
        return _Source("")
    with tokenize.open(path) as file:
        return _Source(file.read())


def _is_main_guard(statement: ast.stmt) -> TypeGuard[ast.If]:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in _MAIN_GUARDS


def _changed_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return name
        case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(ast.Name(name), _, ast.Store()):
            return name
    return None


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def _bindings(node: ast.AST, statement: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    statement = node if isinstance(node, ast.stmt) else statement
    if isinstance(node, Definition):
        yield node.name, node
    elif isinstance(node, ast.alias):
        yield bound_name(node), statement
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id, statement
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _bindings(child, statement)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


@cache
def names_used(source: str, lazy_annotations: bool) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each global that it reads, with the attributes that follow, as in `("layout", "GAP")`; and what it imports."""
    future = "from __future__ import annotations\n" * lazy_annotations
    codes, paths = [compile(future + source, "", "exec", dont_inherit=True)], []
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for index, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                following = takewhile(lambda each: each.opname in ("LOAD_ATTR", "LOAD_METHOD"), steps[index + 1 :])
                paths.append((step.argval, *(each.argval for each in following)))
    imports = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports.append("." * node.level + (node.module or ""))
    return list(dict.fromkeys(paths)), imports


@cache
def is_sent(module: str) -> bool:
    """Whether a module travels as source. The game imports the others: Python's library and installed packages."""
    package = module.partition(".")[0]
    if package in ("players", "__main__", ""):
        return True
    if package in sys.stdlib_module_names:
        return False
    spec = sys.modules[package].__spec__ if package in sys.modules else importlib.util.find_spec(package)
    if spec is None:
        return package in sys.modules
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
    return not any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places)
