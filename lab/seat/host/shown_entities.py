"""FLE's entities in the forms that a step shows. A model that has not changed is encoded only once."""

from functools import cached_property
from typing import Any

from fle.env.entities import ElectricityPole, Entity, Pipe, TransportBelt

from lab.seat.patches.entity_lists import Model, ReusingLister
from lab.seat.patches.instance import LabInstance

# For each group, the field with its members, and their declared class, which decides the fields that pydantic writes.
_MEMBERS = {
    "belt-group": ("belts", TransportBelt),
    "pipe-group": ("pipes", Pipe),
    "electricity-group": ("poles", ElectricityPole),
    "wall-group": ("entities", Entity),
}


class ShownEntity:
    def __init__(self, model: Model, member_class: Any = None):
        self.model = model
        self.members: list[ShownEntity] = []  # of a group
        self._member_class = member_class  # if it is in a group

    @cached_property
    def json(self) -> str:
        if self._member_class:
            serializer = self._member_class.__pydantic_serializer__
            return str(serializer.to_json(self.model, fallback=_as_text, warnings=False).decode())
        if not self.members:
            return to_json(self.model)
        field, _ = _MEMBERS[self.model.name]
        members = ",".join(member.json for member in self.members)
        return to_json(self.model.model_copy(update={field: []})).replace(f'"{field}":[]', f'"{field}":[{members}]', 1)

    @cached_property
    def text(self) -> str:
        return str(self.model)

    @cached_property
    def row(self) -> tuple[str, list[Any]]:
        """The list of a replay step's that it belongs in, and its row there. Not for a group."""
        model = self.model
        x, y, direction = model.position.x, model.position.y, model.direction.value
        if isinstance(model, TransportBelt):
            return "belts", [x, y, direction]
        if isinstance(model, Pipe):
            return "pipes", [x, y]
        size = model.tile_dimensions
        return "entities", [model.name, x, y, direction, model.status.value, size.tile_width, size.tile_height]


class EntityReader:
    def __init__(self, instance: LabInstance):
        self._list_entities = ReusingLister(instance.controllers["get_entities"])
        self._shown: dict[int, ShownEntity] = {}  # by the `id` of the model, which each keeps alive

    def read(self) -> list[ShownEntity]:
        """What `get_entities()` returns."""
        known, self._shown = self._shown, {}

        def shown(model: Model, member_class: Any = None) -> ShownEntity:
            entity = self._shown[id(model)] = known.get(id(model)) or ShownEntity(model, member_class)
            return entity

        entities = [shown(model) for model in self._list_entities()]
        for entity in entities:
            if entity.model.name in _MEMBERS:
                field, member_class = _MEMBERS[entity.model.name]
                entity.members = [shown(member, member_class) for member in getattr(entity.model, field)]
        return entities


def to_json(model: Model) -> str:
    """pydantic writes it several times faster than `json` would by way of dicts."""
    return str(model.model_dump_json(exclude={"prototype"}, fallback=_as_text, warnings=False))


def _as_text(value: object) -> str:
    """For what pydantic cannot encode, such as the class in the `prototype` of a group's member."""
    return value.__name__ if isinstance(value, type) else str(value)
