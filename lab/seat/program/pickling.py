"""A pickle of whatever programs make, their functions and classes included, for another program process to load.

Loading one runs code of the program's choice, so only a confined process does it.
"""

import gc
import io
import pickle
import sys
from collections.abc import Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
from fle.commons.models.serializable_function import SerializableFunction
from fle.env import entities
from pydantic import BaseModel

from lab.seat.patches.models import fill_model
from lab.seat.program.set_layout import arrange, layout_of

_MOST_BYTES = 12_000_000  # In base 64 that still fits in a message.
_FLE_MODELS = {kind for kind in vars(entities).values() if isinstance(kind, type) and issubclass(kind, BaseModel)}
_FOUND_OWNERS: WeakValueDictionary[int, ModuleType] = WeakValueDictionary()  # A search reads the whole heap.
_SETS = (set, frozenset)
_FUNCTION_ATTRIBUTES = (
    *("__qualname__", "__module__", "__doc__", "__dict__"),
    *("__defaults__", "__kwdefaults__", "__annotations__"),
)


def dumps(value: object, shared: Sequence[object]) -> bytes:
    """`shared` are objects that every program process has, in one order. They are referred to, and not copied."""
    file = _LimitedFile()
    pickler = _Pickler(file, shared)
    pickler.dump(value)
    seen = pickler.memo.copy().values()
    sets = [each for _, each in seen if isinstance(each, _SETS) and id(each) not in pickler.unordered]
    pickler.dump([(each, layout_of(each)) for each in sets])
    return file.getvalue()


def loads(data: bytes, shared: Sequence[object]) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.shared = shared
    value = unpickler.load()
    for members, layout in unpickler.load():
        arrange(members, layout)
    return value


def is_importable(module: ModuleType) -> bool:
    return sys.modules.get(module.__name__) is module and getattr(module, "__spec__", None) is not None


class _LimitedFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _MOST_BYTES:
            raise pickle.PicklingError(f"they take more than {_MOST_BYTES:,} bytes")
        return super().write(data)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, shared: Sequence[object]):
        super().__init__(file)
        self._indexes = {id(each): index for index, each in enumerate(shared)}
        self._owners: dict[int, ModuleType | None] = {}
        self._given: dict[tuple[str, ...], tuple[str, ...]] = {}  # so that equal ones are pickled once
        self.unordered: set[int] = set()  # the ids of sets that no program loops over

    def reducer_override(self, value: Any) -> Any:
        if (index := self._indexes.get(id(value))) is not None:
            return _shared, (index,)
        kind = type(value)
        if kind is FunctionType:
            return self._reduce_function(value)
        if kind is CellType:  # Filled afterwards, since it may hold the function that it belongs to.
            return _new_cell, (), _contents(value), None, None, _set_attributes
        if kind is SerializableFunction:  # Its own pickle drops the namespace, without which it cannot be called.
            return object.__new__, (kind,), vars(value) | {"_cached_func": None}, None, None, _set_attributes
        if kind is ModuleType and not is_importable(value):
            return ModuleType, (value.__name__,), dict(vars(value)), None, None, _set_attributes
        if kind in _FLE_MODELS:  # There can be tens of thousands, and pydantic's own way is slow.
            given = tuple(value.__pydantic_fields_set__)
            parts = vars(value), self._given.setdefault(given, given), value.model_extra, value.__pydantic_private__
            return object.__new__, (kind,), parts, None, None, fill_model
        if BaseModel in kind.__mro__:
            self.unordered.add(id(value.__pydantic_fields_set__))
        return super().reducer_override(value)

    def _reduce_function(self, function: FunctionType) -> Any:
        """With all its globals, where cloudpickle would give it a private copy of those that it names."""
        # It can be imported. For a function with no module, cloudpickle would search every module to find that out.
        if function.__module__ is not None and super().reducer_override(function) is NotImplemented:
            return NotImplemented
        scope = self._owner(function.__globals__) or function.__globals__
        attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
        parts = function.__code__, scope, function.__name__, function.__closure__
        return _new_function, parts, attributes, None, None, _set_attributes

    def _owner(self, scope: dict[str, Any]) -> ModuleType | None:
        """The module that has these globals."""
        if "__spec__" in scope and id(scope) not in self._owners:
            named = _FOUND_OWNERS.get(id(scope)) or sys.modules.get(scope.get("__name__", ""))
            candidates = [named] if getattr(named, "__dict__", None) is scope else gc.get_referrers(scope)
            self._owners[id(scope)] = owner = next((each for each in candidates if type(each) is ModuleType), None)
            if owner:
                _FOUND_OWNERS[id(scope)] = owner
        return self._owners.get(id(scope))


class _Unpickler(pickle.Unpickler):
    shared: Sequence[object]

    def find_class(self, module: str, name: str) -> Any:
        is_shared = (module, name) == (__name__, _shared.__name__)
        return self.shared.__getitem__ if is_shared else super().find_class(module, name)


def _shared(index: int) -> object:
    """Stands in a pickle for the look-up, which `_Unpickler` supplies."""
    raise pickle.UnpicklingError(f"shared object {index} is unknown here")


def _new_function(code: Any, scope: ModuleType | dict[str, Any], name: str, cells: Any) -> FunctionType:
    return FunctionType(code, scope if isinstance(scope, dict) else vars(scope), name, None, cells)


def _new_cell() -> CellType:
    return CellType()


def _contents(cell: CellType) -> dict[str, object]:
    try:
        return {"cell_contents": cell.cell_contents}
    except ValueError:  # It is empty.
        return {}


def _set_attributes(target: object, attributes: dict[str, object]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)
