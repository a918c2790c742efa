"""Quick ways to make FLE's pydantic models. One entity holds a dozen positions."""

from collections.abc import Callable
from typing import Any

from fle.env.entities import Position
from pydantic import BaseModel

from lab.seat.patches.fast.listing.model_slots import set_extras, set_fields, set_given, set_private

_stock_position_init = Position.__init__
_NUMBERS = float, int


def position_init(self: Position, *arguments: Any, **keywords: Any) -> None:
    """`Position.__init__`, without validation for two plain numbers."""
    x, y = keywords.get("x", ""), keywords.get("y", "")
    plain = type(x) in _NUMBERS and type(y) in _NUMBERS and abs(x) < 1e15 and abs(y) < 1e15
    if plain and type(self) is Position and not arguments:
        set_fields(self, {"x": float(x), "y": float(y)})
        set_given(self, {"x", "y"})
        set_extras(self, None)
        set_private(self, None)
    else:
        _stock_position_init(self, *arguments, **keywords)


def fill_model(model: BaseModel, parts: tuple[Any, ...]) -> None:
    """Of an empty model: its fields, the names of those that were given, its extras and its private attributes."""
    fields, given, extras, private = parts
    set_fields(model, fields)
    set_given(model, set(given))
    set_extras(model, extras)
    set_private(model, private)


def post_init_for(model: type[BaseModel]) -> Callable[[BaseModel, object], None]:
    """A `model_post_init` for a model whose private attributes are constants, as an entity's `_width` is."""
    constants = {name: attribute.default for name, attribute in model.__private_attributes__.items()}
    stock = model.model_post_init

    def post_init(self: BaseModel, context: object) -> None:
        if type(self) is model:
            set_private(self, constants.copy())
        else:
            stock(self, context)

    return post_init
