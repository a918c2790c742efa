"""Turns a description into FLE's model of the entity, one field at a time.

None of those models has a validator of its own, so each field follows from its own value in the description. Most
values recur, from entity to entity and from step to step, and pydantic sees each only once.
"""

from functools import cache, lru_cache
from typing import Any, Final, final

import msgspec
from fle.env.entities import Entity
from fle.env.game_types import Prototype
from pydantic import TypeAdapter

from lab.seat.patches.fast.listing.model_slots import deep_copy, new_model

Model = Any  # an `Entity` or an `EntityGroup` of FLE's

PROTOTYPES: Final[dict[str, Any]] = {each.value[0]: each for each in reversed(Prototype)}  # the first of each name
_MOST_VALUES: Final = 256  # that are kept for one field of one model
_MOST_DESCRIPTIONS: Final = 8192  # entities, and as many layouts and states

_raw_values: Final[Any] = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode: Final[Any] = msgspec.json.decode
_adapter: Final[Any] = cache(TypeAdapter)


def as_text(value: object) -> str:
    """For what pydantic cannot encode, such as the class in a `prototype`."""
    return value.__name__ if isinstance(value, type) else str(value)


@final
class Field:
    """A valid value, which many entities share, and the forms in which pydantic shows it."""

    def __init__(self, name: str, value: object, adapter: Any) -> None:
        self.name, self.value, self._adapter = name, value, adapter
        self.can_change = deep_copy(value) is not value
        self._json = self._text = ""

    def json(self) -> str:
        if not self._json:
            encoded: bytes = self._adapter.dump_json(self.value, fallback=as_text, warnings=False)
            self._json = f'"{self.name}":{encoded.decode()}'
        return self._json

    def text(self) -> str:
        if not self._text:
            self._text = f"{self.name}={self.value!r}"
        return self._text


@final
class _Part:
    """The fields that a layout gives, or a state. Extras are those that the model does not declare."""

    def __init__(self, kind: "_Kind") -> None:
        self.kind = kind
        self.declared: dict[str, Field] = {}
        self.extras: dict[str, Field] = {}


@final
class _Kind:
    """One of FLE's classes of entity."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.private: dict[str, object] = {name: each.default for name, each in model.__private_attributes__.items()}
        self.defaults: dict[str, Field | None] = {}  # in the model's order, with None for one that must be given
        self._adapters: dict[str, Any] = {}
        self._known: dict[str, dict[bytes, Field | None]] = {}
        for name, info in model.model_fields.items():
            adapter = self._adapters[name] = _adapter(info.annotation)
            self.defaults[name] = None if info.is_required() else Field(name, info.default, adapter)

    def part(self, values: dict[str, Any]) -> _Part:
        """The values are raw JSON. Raises what pydantic does, if one is not valid."""
        part = _Part(self)
        for name, raw in values.items():
            if (known := self._known.get(name)) is None or len(known) > _MOST_VALUES:
                known = self._known[name] = {}
            if (encoded := bytes(raw)) not in known:
                known[encoded] = self._field(name, _decode(encoded))
            if (field := known[encoded]) is not None:
                (part.declared if name in self.defaults else part.extras)[name] = field
        return part

    def _field(self, name: str, value: object) -> Field | None:
        """None for a value that FLE does not pass on to the model."""
        if not (value or isinstance(value, int)):
            return None
        if name == "inventory" and isinstance(value, dict):
            value = {key: held for key, held in value.items() if held}
        adapter = self._adapters.get(name, _ANY)
        return Field(name, value if adapter is _ANY else adapter.validate_python(value), adapter)


@final
class ValidEntity:
    def __init__(self, layout: _Part, state: _Part, declared: list[Field]) -> None:
        self._layout, self._state, self._declared = layout, state, declared
        extras = layout.extras | state.extras
        self._extras = [extras[name] for name in sorted(extras)]

    def model(self, is_shared: bool) -> Model:
        """Nothing may change one that is shared."""
        kind, given = self._layout.kind, set(self._layout.declared)
        extras = _values(self._extras, is_shared)
        given.update(self._state.declared)
        given.update(extras)
        return new_model(kind.model, _values(self._declared, is_shared), given, extras, kind.private.copy() or None)

    def json(self, shown: set[str]) -> str:
        """With its extras, and those of its declared fields that are named."""
        parts = [field.json() for field in self._declared if field.name in shown]
        for field in self._extras:
            parts.append(field.json())
        return "{" + ",".join(parts) + "}"

    def text(self) -> str:
        """As `str` gives for its model."""
        return " ".join([field.text() for field in self._declared + self._extras])


@lru_cache(maxsize=_MOST_DESCRIPTIONS)
def validated(layout_json: str, state_json: str) -> ValidEntity | None:
    """None for an entity that FLE leaves out because it cannot make a model of it."""
    layout: _Part | None = _layout(layout_json)
    state: _Part | None = layout and _state(layout.kind, state_json)
    if layout is None or state is None:
        return None
    declared = []
    for field in (layout.kind.defaults | layout.declared | state.declared).values():
        if field is None:
            return None
        declared.append(field)
    return ValidEntity(layout, state, declared)


@lru_cache(maxsize=_MOST_DESCRIPTIONS)
def _layout(layout_json: str) -> _Part | None:
    values = _raw_values(layout_json)
    name = _decode(values["name"])
    try:
        part = _KINDS[name].part(values)
    except Exception:
        return None
    part.declared["prototype"] = _PROTOTYPE_FIELDS[name]
    return part


@lru_cache(maxsize=_MOST_DESCRIPTIONS)
def _state(kind: _Kind, state_json: str) -> _Part | None:
    try:
        return kind.part(_raw_values(state_json))
    except Exception:
        return None


def _values(fields: list[Field], is_shared: bool) -> dict[str, object]:
    return {each.name: deep_copy(each.value) if each.can_change and not is_shared else each.value for each in fields}


def _kinds() -> dict[str, _Kind]:
    kinds, kind_of = {}, cache(_Kind)
    for name, prototype in PROTOTYPES.items():
        model = prototype.value
        while isinstance(model, tuple):
            model = model[1]
        if isinstance(model, type) and issubclass(model, Entity):
            kinds[name] = kind_of(model)
    return kinds


# Made now, so that each seat's processes start with them.
_ANY: Final[Any] = _adapter(Any)
_KINDS: Final = _kinds()
_PROTOTYPE_FIELDS: Final = {name: Field("prototype", prototype, _ANY) for name, prototype in PROTOTYPES.items()}
