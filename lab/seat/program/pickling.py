"""A pickle of a program's values, if all are of kinds that are known to copy exactly. No code of the program's runs.

A program can forge such a pickle, so only a confined process loads one.
"""

import copyreg
import dataclasses
import dis
import functools
import gc
import io
import itertools
import marshal
import math
import operator
import pickle
import random
import re
import reprlib
import sys
import typing
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable
from enum import Enum
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from fle.commons.models.serializable_function import SerializableFunction
from fle.env.namespace import LoopContext

from lab.seat.patches.fast.listing.model_slots import FLE_MODELS
from lab.seat.patches.fast.models import fill_model
from lab.seat.program import sets
from lab.seat.program.shared_objects import NotCopyable, SharedObjects

_MOST_BYTES = 11_000_000  # In base 64 that still fits in a message.
# `marshal` writes these. Unlike `pickle` it keeps which strings are interned, and so what `is` says of them.
_ATOMS = frozenset({str, bytes, int, float, complex, bool, type(None), type(...), CodeType})
_MAPPINGS = frozenset({dict, defaultdict, OrderedDict, Counter})
_ANNOTATIONS = {
    *map(type, (list[int], int | None, Callable[[], int])),
    *map(type, (typing.List[int], typing.Optional[int], typing.Callable[[], int], typing.Literal[0])),  # noqa: UP006, UP045
}
# Their own way of pickling is exact, as long as nothing has given them attributes.
_OWN_PICKLE = {
    *(list, tuple, bytearray, range, slice, deque, *_MAPPINGS, re.Pattern, BuiltinMethodType),
    *(dataclasses.Field, dataclasses._DataclassParams, type(namedtuple("Pair", "a").a)),  # type: ignore[attr-defined]
}
_FUNCTION_ATTRIBUTES = "__qualname__", "__module__", "__doc__", "__dict__", "__defaults__", "__kwdefaults__"
_RUN_AS_CLASSES_COME_AND_GO = "__init_subclass__", "__del__"


def dumps(value: object, shared: SharedObjects) -> bytes:
    """Raises `NotCopyable`."""
    file = _LimitedFile()
    pickler = _Pickler(file, shared)
    pickler.dump(value)
    if sum(len(atom) for atom in pickler.atoms if type(atom) in (str, bytes)) > _MOST_BYTES:
        raise NotCopyable("they are too large")
    data = marshal.dumps((pickler.atoms, file.getvalue()))
    if len(data) > _MOST_BYTES:
        raise NotCopyable("they are too large")
    return data


def loads(data: bytes, shared: SharedObjects) -> Any:
    atoms, pickled = marshal.loads(data)
    unpickler = _Unpickler(io.BytesIO(pickled))
    unpickler.known = {**shared.by_name, **_TOOLS, **dict(enumerate(atoms))}
    return unpickler.load()


class _LimitedFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _MOST_BYTES:
            raise NotCopyable("they are too large")
        return super().write(data)


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: SharedObjects):
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.atoms: list[Any] = []
        self._references: dict[int, object] = {**shared.names, **{id(each): name for name, each in _TOOLS.items()}}
        self._given: dict[tuple[str, ...], tuple[str, ...]] = {}  # so that equal ones are pickled once
        self._modules: dict[int, ModuleType] = {}  # by the id of their globals
        self._sets: dict[int, tuple[object, ...]] = {}  # by id, how each is made
        self._unordered: set[int] = set()  # the ids of sets that no program loops over

    def persistent_id(self, value: Any) -> object:
        """A name for what is shared, a number for an atom, a module for its globals, and for a set how to make it.

        This sees every object.
        """
        if (reference := self._references.get(id(value))) is not None:
            return reference
        kind = type(value)
        if kind in _ATOMS:
            if kind is CodeType:
                _check_constants(value)
            self._references[id(value)] = number = len(self.atoms)
            self.atoms.append(value)
            return number
        if kind in _MAPPINGS and not _ATOMS.issuperset(map(type, value)):
            self._check_keys(value)
        if kind is dict and "__spec__" in value:
            return self._module_with(value)
        if kind is frozenset or (kind is set and id(value) not in self._unordered):
            return self._sets.get(id(value)) or self._describe_set(value)
        return None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind in FLE_MODELS:
            given = tuple(value.__pydantic_fields_set__)
            parts = vars(value), self._given.setdefault(given, given), value.model_extra, value.__pydantic_private__
            return _new, (kind,), parts, None, None, fill_model
        if kind is FunctionType:
            return self._reduce_function(value)
        if kind is MethodType:
            return MethodType, (value.__func__, value.__self__)
        if kind is CellType:  # Filled afterwards, since it may hold the function that it belongs to.
            if owner := _class_with(_cell_contents(value).get("cell_contents")):
                return CellType, (), owner, None, None, _fill_with_members
            return CellType, (), _cell_contents(value), None, None, _set_attributes
        if kind is SerializableFunction:  # Its own pickle drops the namespace, without which it cannot be called.
            return _new, (kind,), vars(value) | {"_cached_func": None}, None, None, _set_attributes
        if kind is ModuleType and value.__spec__ is None:
            return ModuleType, ("",), dict(vars(value)), None, None, _fill_module
        if kind in (staticmethod, classmethod):
            return kind, (value.__func__,), {"__dict__": vars(value)}, None, None, _set_attributes
        if kind is property:
            return property, (value.fget, value.fset, value.fdel, value.__doc__)
        if kind is type and self._is_plain_class(value):
            return _reduce_class(value)
        if kind is LoopContext or self._is_plain_class(kind):
            if tuple not in kind.__mro__ and kind.__dictoffset__:
                return _new, (kind,), object.__getattribute__(value, "__dict__"), None, None, _fill_instance
            if tuple in kind.__mro__ and not kind.__dictoffset__:
                return _new_tuple, (kind, tuple.__getitem__(value, slice(None)))
        if _has_exact_pickle(value):
            return NotImplemented
        raise NotCopyable(f"they hold a {kind.__name__}")

    def _is_plain_class(self, kind: type) -> bool:
        """Whether a program made it and all its bases, with no metaclass. It may be a named tuple."""
        return all(
            base in (object, tuple)
            or (
                type(base) is type
                and id(base) not in self._references
                and _is_made_by_program(base)
                and vars(base).keys().isdisjoint(_RUN_AS_CLASSES_COME_AND_GO)
            )
            for base in kind.__mro__
        )

    def _check_keys(self, keys: Any) -> None:
        """Loading hashes each key again, so its hash must not follow from what can change, nor run a program's code."""
        for key in keys:
            hashing: object = type(key).__hash__
            if hashing is tuple.__hash__:
                self._check_keys(tuple.__iter__(key))
            elif not (type(key) in _ATOMS or id(key) in self._references or hashing is object.__hash__):
                raise NotCopyable(f"they hold a {type(key).__name__} as a key")

    def _describe_set(self, value: set[Any] | frozenset[Any]) -> tuple[object, ...]:
        if not (all(map(self._is_plain_element, value)) and (way := sets.way_to_make(value))):
            raise NotCopyable("they hold a set whose order a copy might not keep")
        return self._sets.setdefault(id(value), (len(self._sets), type(value), *way))

    def _is_plain_element(self, value: object) -> bool:
        """Whether its copy has the same hash, and no code of the program's runs for it."""
        if type(value) is tuple:
            return all(map(self._is_plain_element, value))
        if type(value) is float:
            return not math.isnan(value)
        return type(value) in (str, bytes, int, bool) or (isinstance(value, Enum) and id(value) in self._references)

    def _module_with(self, scope: dict[str, Any]) -> tuple[ModuleType] | None:
        if id(scope) not in self._modules:
            owners = (each for each in gc.get_referrers(scope) if type(each) is ModuleType and vars(each) is scope)
            self._modules[id(scope)] = next(owners, None)  # type: ignore[assignment]
        return (module,) if (module := self._modules[id(scope)]) else None

    def _reduce_function(self, function: FunctionType) -> Any:
        if id(function.__globals__) in _WRAP_REPRS:
            contents = (_cell_contents(cell).get("cell_contents") for cell in function.__closure__ or ())
            self._unordered.update(id(each) for each in contents if type(each) is set and not each)
        attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
        # From Python 3.14, reading the annotations would evaluate them.
        annotations = "__annotate__" if getattr(function, "__annotate__", None) else "__annotations__"
        attributes[annotations] = getattr(function, annotations)
        parts = function.__code__, function.__globals__, function.__name__, None, function.__closure__
        return FunctionType, parts, attributes, None, None, _set_attributes


class _Unpickler(pickle.Unpickler):
    known: dict[Any, object]

    def persistent_load(self, reference: Any) -> object:
        match reference:
            case (module,):
                return vars(module)
            case (number, kind, make, elements):
                if ("set", number) not in self.known:
                    self.known["set", number] = make(kind, elements)
                return self.known["set", number]
        return self.known[reference]


def _has_exact_pickle(value: Any) -> bool:
    kind = type(value)
    if kind is BuiltinMethodType and type(value.__self__) is ModuleType:  # one that is not shared
        return False
    if kind is random.Random:
        return list(vars(value)) == ["gauss_next"]
    if kind is OrderedDict and not all(map(operator.is_, value, dict.keys(value))):  # `move_to_end` leaves two orders.
        return False
    if kind in _OWN_PICKLE:
        return not getattr(value, "__dict__", None)
    return kind in _ANNOTATIONS or kind is functools.partial


def _is_made_by_program(kind: type) -> bool:
    """A library's class can be found under its name."""
    module = sys.modules.get(kind.__module__)
    return kind.__flags__ & _CAN_CHANGE == _HEAP_TYPE and getattr(module, kind.__name__, None) is not kind


def _reduce_class(kind: type) -> Any:
    members = {name: member for name, member in vars(kind).items() if type(member) is not GetSetDescriptorType}
    at_birth = {name: members.pop(name) for name in ("__slots__", "__module__") if name in members}
    parts = kind.__name__, kind.__bases__, at_birth | {"__qualname__": kind.__qualname__}
    return type, parts, members, None, None, _set_attributes


def _check_constants(code: CodeType) -> None:
    """Python keeps a literal set as a constant, whose order matters unless it only follows an `in`."""
    if frozenset in map(type, code.co_consts):
        for load, use in itertools.pairwise(dis.get_instructions(code)):
            if type(load.argval) is frozenset and use.opname != "CONTAINS_OP":
                raise NotCopyable("a function has a set of constants")
    for constant in code.co_consts:
        if type(constant) is CodeType:
            _check_constants(constant)


def _cell_contents(cell: CellType) -> dict[str, object]:
    try:
        return {"cell_contents": cell.cell_contents}
    except ValueError:  # It is empty.
        return {}


def _class_with(members: object) -> type | None:
    """The class whose own dict this is. From Python 3.14, its methods keep that to evaluate their annotations."""
    descriptor = members.get("__dict__") if type(members) is dict else None
    owner = descriptor.__objclass__ if type(descriptor) is GetSetDescriptorType else None
    return owner if owner and _members_of(owner) is members else None


def _members_of(kind: type) -> object:
    """`vars` gives only a view of them."""
    return gc.get_referents(vars(kind))[0]


def _fill_with_members(cell: CellType, kind: type) -> None:
    cell.cell_contents = _members_of(kind)


def _new(kind: type) -> object:
    return object.__new__(kind)


def _new_tuple(kind: Any, items: tuple[object, ...]) -> object:
    return tuple.__new__(kind, items)


def _fill_instance(target: object, attributes: dict[str, object]) -> None:
    object.__setattr__(target, "__dict__", attributes)


def _fill_module(module: ModuleType, attributes: dict[str, object]) -> None:
    vars(module).clear()
    vars(module).update(attributes)


def _set_attributes(target: object, attributes: dict[str, object]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # flags of a class
_CAN_CHANGE = _HEAP_TYPE | _IMMUTABLE_TYPE
_WRAP_REPRS = {id(vars(dataclasses)), id(vars(reprlib))}  # whose wrappers keep a set of the calls under way
# What a pickle calls as it loads, other than what is shared.
_TOOLS: dict[str, object] = {
    f"tool {each.__module__} {each.__qualname__}": each
    for each in (
        *(_new, _new_tuple, _fill_instance, _fill_module, _set_attributes, fill_model, SerializableFunction),
        *(sets.one_by_one, sets.from_constants, _fill_with_members),
        *(LoopContext, copyreg.__newobj__, *_OWN_PICKLE, *_ANNOTATIONS),  # type: ignore[attr-defined]
    )
}
