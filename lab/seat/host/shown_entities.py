"""FLE's entities in the forms that a step shows."""

from functools import cache
from operator import itemgetter
from typing import Any

import msgspec
from fle.env.entities import ElectricityPole, Entity, Pipe, TransportBelt

from lab.seat.patches.fast.listing.arranging import GROUPED_NAMES
from lab.seat.patches.fast.listing.validation import Model, ValidEntity, as_text

MEMBER_FIELDS = {"belt-group": "belts", "pipe-group": "pipes", "electricity-group": "poles", "wall-group": "entities"}
# A group declares its members as one of these, which decides the fields that pydantic writes.
_MEMBER_CLASSES = TransportBelt, Pipe, ElectricityPole, Entity

_json_values = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode  # The values stay as they are written.


class ShownEntity:
    """Its model is shared, so nothing may change that. Each form is worked out once."""

    def __init__(self, model: Model, described: ValidEntity | None = None):
        """`described` is for one of the embedded engine's, whose forms are put together from those of its fields."""
        self.model, self._described = model, described
        self.name: str = model.name
        self.members: list[ShownEntity] = []  # of a group
        self._json = self._text = ""
        self._row: tuple[str, list[Any]] | None = None

    @property
    def json(self) -> str:
        self._json = self._json or self._encode()
        return self._json

    @property
    def text(self) -> str:
        self._text = self._text or (self._described.text() if self._described else str(self.model))
        return self._text

    @property
    def row(self) -> tuple[str, list[Any]]:
        """The list of a replay step's that it belongs in, and its row there. Not for a group."""
        self._row = self._row or _row(self.model)
        return self._row

    def _encode(self) -> str:
        model, is_member = self.model, self.name in GROUPED_NAMES
        if self._described:
            return self._described.json(_shown_fields(model.__class__, is_member))
        if is_member:
            serializer = _member_class(model.__class__).__pydantic_serializer__
            return str(serializer.to_json(model, fallback=as_text, warnings=False).decode())
        if not self.members:
            return to_json(model)
        field, members = MEMBER_FIELDS[self.name], [msgspec.Raw(member.json) for member in self.members]
        without_members = _json_values(to_json(model.model_copy(update={field: []})))
        return msgspec.json.encode({**without_members, field: members}).decode()


def rows_of(entities: list[ShownEntity]) -> dict[str, list[Any]]:
    """As a replay step lists them, with each group replaced by its members."""
    rows: dict[str, list[Any]] = {"entities": [], "belts": [], "pipes": []}
    for entity in entities:
        for member in entity.members or [entity]:
            kind, row = member.row
            rows[kind].append(row)
    rows["entities"].sort(key=itemgetter(1, 2))
    rows["belts"].sort()
    rows["pipes"].sort()
    return rows


def to_json(model: Model) -> str:
    """pydantic writes it several times faster than `json` would by way of dicts."""
    return str(model.model_dump_json(exclude={"prototype"}, fallback=as_text, warnings=False))


def _row(model: Model) -> tuple[str, list[Any]]:
    position, member_class = model.position, _member_class(model.__class__)
    if member_class is TransportBelt:
        return "belts", [position.x, position.y, model.direction.value]
    if member_class is Pipe:
        return "pipes", [position.x, position.y]
    place, size = (position.x, position.y, model.direction.value), model.tile_dimensions
    return "entities", [model.name, *place, model.status.value, size.tile_width, size.tile_height]


@cache
def _member_class(kind: type) -> Any:
    return next(each for each in _MEMBER_CLASSES if issubclass(kind, each))


@cache
def _shown_fields(kind: Any, is_member: bool) -> set[str]:
    return set(_member_class(kind).model_fields) if is_member else kind.model_fields.keys() - {"prototype"}
