"""Reads the entities for an observation. On the embedded engine, only those that have changed are worked out again."""

from collections.abc import Callable

from lab.seat.host.shown_entities import MEMBER_FIELDS, ShownEntity
from lab.seat.patches.fast.direct.values import Description
from lab.seat.patches.fast.listing.arranging import arrange
from lab.seat.patches.fast.listing.validation import Model, validated


class EntityReader:
    def __init__(self, get_entities: Callable[[], list[Model]]):
        self._get_entities = get_entities
        self._known: dict[Description, ShownEntity] = {}  # those of the last reading

    def read(self, descriptions: list[Description] | None) -> list[ShownEntity]:
        """What FLE's `get_entities()` returns. It is called only where the world has no descriptions to give."""
        shown = [] if descriptions is None else self._update(descriptions)
        models = self._get_entities() if descriptions is None else arrange([each.model for each in shown])
        of_model = {id(each.model): each for each in shown}
        entities = _shown(models, of_model)
        for entity in entities:
            if field := MEMBER_FIELDS.get(entity.name):
                entity.members = _shown(getattr(entity.model, field), of_model)
        return entities

    def _update(self, descriptions: list[Description]) -> list[ShownEntity]:
        earlier, self._known = self._known, {}
        for description in descriptions:
            if known := earlier.get(description):
                self._known[description] = known
            elif entity := validated(description[0], description[1]):
                self._known[description] = ShownEntity(entity.model(is_shared=True), entity)
        return list(self._known.values())


def _shown(models: list[Model], of_model: dict[int, ShownEntity]) -> list[ShownEntity]:
    return [of_model.get(id(model)) or ShownEntity(model) for model in models]
