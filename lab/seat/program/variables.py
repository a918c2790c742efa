"""All that programs have left in their process, saved so that a new process can go on from there."""

import ast
import base64
import builtins
import importlib
import random
import sys
import threading
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import cloudpickle
import numpy.random

from lab.seat.patches.instance import LabInstance
from lab.seat.program import pickling

_PLAIN = (bool, int, float, str, list, dict, tuple, set, type(None))
_OF_ONE_PROGRAM = ("_failure", "_names", "_statements")  # The namespace makes these anew.


class Variables:
    """Make it before the first program. `helpers` are the lab's own objects that programs can get hold of."""

    def __init__(self, instance: LabInstance, helpers: Iterable[object]):
        self._namespace = namespace = instance.namespace
        present = [namespace, instance, sys.modules["time"], *helpers, *instance.controllers.values()]
        for source in (namespace, instance, builtins, sys.modules["time"]):
            present += vars(source).values()
        self._shared = [each for each in present if type(each) not in _PLAIN]
        self._modules_at_start, self._builtins_at_start = set(sys.modules), dict(vars(builtins))
        self._assigned: set[tuple[str, ...]] = set()  # each `a.b.c` that a program assigns to
        self._programs_read = 0

    def save(self, programs: list[str], extra: object) -> str:
        """`programs` are all so far, and `load` returns `extra`. Raises if there can be no exact copy."""
        if threading.active_count() > 1:
            raise RuntimeError("a thread is still running")
        for code in programs[self._programs_read :]:
            self._assigned.update(_assigned_attributes(code))
        self._programs_read = len(programs)
        modules = {name: module for name, module in sys.modules.items() if name not in self._modules_at_start}
        imported = [name for name, module in modules.items() if module and pickling.is_importable(module)]
        own_modules = {name: module for name, module in modules.items() if _is_made_by_program(module)}
        for module in own_modules.values():  # Otherwise their functions and classes would only be named.
            cloudpickle.register_pickle_by_value(module)
        state = {
            "imported": imported,
            "modules": own_modules,
            "namespace": {name: value for name, value in vars(self._namespace).items() if name not in _OF_ONE_PROGRAM},
            "attributes": list(self._changed_attributes()),
            "random": (random.getstate(), numpy.random.get_state()),
            "recursion_limit": sys.getrecursionlimit(),
            "assigned": (list(self._assigned), self._programs_read),
            "extra": extra,
        }
        return base64.b64encode(pickling.dumps(state, self._shared)).decode()

    def load(self, saved: str) -> Any:
        state = pickling.loads(base64.b64decode(saved), self._shared)
        for name in state["imported"]:
            importlib.import_module(name)
        sys.modules.update(state["modules"])
        self._namespace.__dict__.clear()
        self._namespace.__dict__.update(state["namespace"])
        for owner, name, value in state["attributes"]:
            setattr(owner, name, value)
        random.setstate(state["random"][0])
        numpy.random.set_state(state["random"][1])
        sys.setrecursionlimit(state["recursion_limit"])
        self._assigned, self._programs_read = set(state["assigned"][0]), state["assigned"][1]
        return state["extra"]

    def _changed_attributes(self) -> Iterator[tuple[object, str, object]]:
        """Of modules and classes, which a pickle only names."""
        for name, value in vars(builtins).items():
            if self._builtins_at_start.get(name, self) is not value:
                yield builtins, name, value
        for root, *path, name in self._assigned:
            owner = vars(self._namespace).get(root, sys.modules.get(root))
            for part in path:
                owner = getattr(owner, "__dict__", {}).get(part)
            if isinstance(owner, ModuleType | type) and name in vars(owner):
                yield owner, name, vars(owner)[name]


def _is_made_by_program(module: object) -> bool:
    """Libraries, too, enter modules by hand, which importing them does again."""
    return type(module) is ModuleType and module.__spec__ is None and not _package_is_imported(module.__name__)


def _package_is_imported(name: str) -> bool:
    package = sys.modules.get(name.partition(".")[0])
    return getattr(package, "__spec__", None) is not None or name.startswith(("_cython", "cython_runtime"))


def _assigned_attributes(code: str) -> Iterator[tuple[str, ...]]:
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(owner, name, ast.Store()) | ast.Call(
                ast.Name("setattr"), [owner, ast.Constant(name), _]
            ):
                yield (*ast.unparse(owner).split("."), str(name))
