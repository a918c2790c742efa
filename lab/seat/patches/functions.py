"""A quick `SerializableFunction.reconstruct`. FLE gives each call of a program's function new globals, name by name."""

import builtins
import marshal
from functools import lru_cache
from types import FunctionType
from typing import Any

from fle.commons.models.serializable_function import SerializableFunction

_load_code = lru_cache(maxsize=1024)(marshal.loads)


class _Names:
    """The names that a namespace and `builtins` have, in FLE's order. Their values are read anew for each call."""

    def __init__(self, namespace: object):
        self._sources = vars(namespace), vars(builtins)
        self._sizes = self._measure()
        self._private = list({name for source in self._sources for name in source if name.startswith("_")})
        public = [name for name in dir(namespace) if not name.startswith("_")]
        # The values of variables are left out, or a list that the program has dropped would stay in memory.
        self._start = {name: None if name in vars(namespace) else getattr(namespace, name) for name in public}
        self._start |= dict.fromkeys([*(name for name in dir(builtins) if not name.startswith("_")), *self._private])

    def values(self) -> dict[str, Any] | None:
        """None once a name has come or gone."""
        values = self._start.copy()
        for source in self._sources:
            values.update(source)
        if len(values) != len(self._start) or self._measure() != self._sizes:
            return None
        for name in self._private:
            del values[name]
        return values

    def _measure(self) -> tuple[int, int]:
        return len(self._sources[0]), len(self._sources[1])


def reconstruct(namespace: Any, function: SerializableFunction) -> FunctionType:
    names = vars(namespace).get("_names")
    while (values := names and names.values()) is None:
        namespace._names = None  # so that this name is counted too
        names = namespace._names = _Names(namespace)
    values.update(namespace.persistent_vars)
    return FunctionType(_load_code(function.code_bytes), values, function.name, function.defaults, function.closure)
