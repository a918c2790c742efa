"""Spells a value of the policy's as an expression that makes its equal in the game."""

import copyreg
import math
from collections.abc import Callable
from enum import Enum
from types import BuiltinFunctionType, EllipsisType, FunctionType, GenericAlias, MethodType, ModuleType, UnionType
from typing import Any

from players._harness.placeholders import Placeholder
from players._harness.sending.source_file import CannotSend

FILES = "sent_files"  # the programs' variable that holds the `SentFiles`


def spell(value: Any, refer: Callable[[Any], str]) -> str:
    """`refer` spells a module, class or function, which has a name and so is not copied."""
    known: dict[int, tuple[object, str]] = {}  # by id, with the object so that no other can get that id

    def refer_once(named: object) -> str:
        """A long list of objects names the same few classes again and again."""
        if id(named) not in known:
            known[id(named)] = named, refer(named)
        return known[id(named)][1]

    try:
        return _spell(value, refer_once)
    except RecursionError:
        raise CannotSend("it contains itself") from None


def _spell(value: Any, refer: Callable[[Any], str]) -> str:
    def inner(part: object) -> str:
        return _spell(part, refer)

    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind in (type(None), bool, int, float, str, bytes, range, EllipsisType):
        return repr(value)
    if isinstance(value, Placeholder):
        return value._spelling(inner)
    if kind is list:
        return f"[{', '.join(map(inner, value))}]"
    if kind is tuple:
        return f"({', '.join(map(inner, value))}{',' * (len(value) == 1)})"
    if kind in (set, frozenset):  # Sorted, since a set's own order differs from process to process.
        return f"{kind.__name__}([{', '.join(sorted(map(inner, value)))}])"
    if kind is dict:
        return "{" + ", ".join(f"{inner(key)}: {inner(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Enum):
        return f"{refer(kind)}({inner(value.value)})"
    if kind is MethodType:
        return f"{inner(value.__self__)}.{value.__name__}"
    if isinstance(value, ModuleType | type | FunctionType | BuiltinFunctionType) or hasattr(value, "__wrapped__"):
        return refer(value)
    if kind.__module__ == "typing" or kind in (GenericAlias, UnionType):
        raise CannotSend("it is a type hint")
    return _rebuilt(value, inner, refer)


def _rebuilt(value: Any, inner: Callable[[object], str], refer: Callable[[Any], str]) -> str:
    """Any other object, from the parts that `copy` and `pickle` take it apart into."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except TypeError:
        raise CannotSend(f"a {type(value).__name__} cannot be copied") from None
    if isinstance(reduced, str):  # the name of a global
        if not (hasattr(value, "__module__") and hasattr(value, "__name__")):
            raise CannotSend(f"{reduced} cannot be copied")
        return refer(value)
    make, arguments, *rest = reduced
    maker = f"{refer(arguments[0])}.__new__" if make.__name__ == "__newobj__" else inner(make)
    parts = [arguments, *rest[:1], *(items and list(items) for items in rest[1:3])]
    return f"{FILES}.rebuild({', '.join([maker, *map(inner, parts)])})"
