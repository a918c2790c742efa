"""Makes pydantic's models from values that are valid already.

It writes a model's four slots, which pydantic does not promise to keep, so importing this checks them.
"""

from typing import Any, Final

from fle.env import entities
from pydantic import VERSION, BaseModel

_SLOTS: Final = "__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__"
if tuple(BaseModel.__slots__) != _SLOTS:
    raise ImportError(f"the lab cannot make the models of pydantic {VERSION}, so install an earlier one")
set_fields: Final = vars(BaseModel)[_SLOTS[0]].__set__
set_given: Final = vars(BaseModel)[_SLOTS[1]].__set__
set_extras: Final = vars(BaseModel)[_SLOTS[2]].__set__
set_private: Final = vars(BaseModel)[_SLOTS[3]].__set__
_new: Final[Any] = object.__new__

FLE_MODELS: Final = {kind for kind in vars(entities).values() if isinstance(kind, type) and issubclass(kind, BaseModel)}


def new_model(kind: type, fields: object, given: object, extras: object, private: object) -> Any:
    """`given` has the names of the fields that are not defaults."""
    model = _new(kind)
    set_fields(model, fields)
    set_given(model, given)
    set_extras(model, extras)
    set_private(model, private)
    return model


def deep_copy(value: Any) -> Any:
    """Of what validation makes of JSON. Unlike `copy.deepcopy`, it copies an object each time that it meets it."""
    kind = type(value)
    if kind is float or kind is str or kind is int or value is None:
        return value
    if kind is dict:
        return _copy_of_dict(value)
    if kind is list:
        return [deep_copy(each) for each in value]
    if kind not in FLE_MODELS:
        return value
    fields, given = _copy_of_dict(value.__dict__), set(value.__pydantic_fields_set__)
    return new_model(kind, fields, given, deep_copy(value.__pydantic_extra__), deep_copy(value.__pydantic_private__))


def _copy_of_dict(values: dict[object, object]) -> dict[object, object]:
    copy = values.copy()
    for key, value in values.items():
        if (inner := deep_copy(value)) is not value:
            copy[key] = inner
    return copy
