"""Quick calls of a program's functions. FLE gives each call new globals, which it gathers name by name, some 450."""

import ast
import builtins
import marshal
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from fle.commons.models.serializable_function import SerializableFunction
from fle.env.namespace import FactorioNamespace

from lab.seat.patches.fast.assignments import assign
from lab.seat.patches.required.evaluator_counts import COUNTS, counted_reconstruct

_stock_execute_node = FactorioNamespace.execute_node
_METHODS, _BUILTINS = frozenset(dir(FactorioNamespace)), vars(builtins)
_WAYS_TO_GLOBALS = frozenset({"globals", "eval", "exec", "__globals__", "f_globals", "get_type_hints"})
_statements: list[SerializableFunction] = []  # the functions that a running statement does nothing but call


def execute_node(namespace: object, node: ast.stmt, eval_dict: dict[str, Any], parent_node: Any = None) -> Any:
    match node:
        case ast.Assign():
            return assign(namespace, node, eval_dict)
        # After a call that is a statement, FLE copies back all the globals of the function's latest run.
        case ast.Expr(ast.Call(ast.Name(name))) if isinstance(function := eval_dict.get(name), SerializableFunction):
            _statements.append(function)
            try:
                return _stock_execute_node(namespace, node, eval_dict, parent_node)
            finally:
                _statements.remove(function)
    return _stock_execute_node(namespace, node, eval_dict, parent_node)


def reconstruct(namespace: Any, function: SerializableFunction) -> Any:
    """`SerializableFunction.reconstruct`, with only the globals that the function names, unless more could be seen."""
    code, names = _load(function.code_bytes)
    values = None if function in _statements else _named_globals(namespace, names)
    if values is None:
        return counted_reconstruct(namespace, function)
    COUNTS.calls += 1
    return FunctionType(code, values, function.name, function.defaults, function.closure)


@lru_cache(maxsize=1024)
def _load(code_bytes: bytes) -> tuple[CodeType, frozenset[str]]:
    """A function's code, and every name in it or in what it defines."""
    codes, names = [marshal.loads(code_bytes)], set()
    for code in codes:
        names.update(code.co_names)
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return codes[0], frozenset(names)


def _named_globals(namespace: Any, names: frozenset[str]) -> dict[str, Any] | None:
    """None if the function could read other globals."""
    if not _WAYS_TO_GLOBALS.isdisjoint(names):
        return None
    kept, attributes, values = namespace.persistent_vars, vars(namespace), {}
    for name in names:
        if name in kept:
            value = values[name] = kept[name]
            if value is globals or value is eval or value is exec:
                return None
        elif name[0] != "_" and (name in attributes or name in _METHODS or name in _BUILTINS):
            values[name] = _BUILTINS[name] if name in _BUILTINS else getattr(namespace, name)
    return values
