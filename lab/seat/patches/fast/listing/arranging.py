"""Which entities `get_entities` returns, in which groups and in what order."""

from typing import Any, Final

from fle.env.game_types import Prototype
from fle.env.tools.agent.connect_entities.groupable_entities import agglomerate_groupable_entities

from lab.seat.patches.fast.direct.values import from_line
from lab.seat.patches.fast.listing.belt_groups import group_belts
from lab.seat.patches.fast.listing.pole_groups import group_poles
from lab.seat.patches.fast.listing.validation import PROTOTYPES, Model, validated

_NAMES: Final = {prototype: name for name, prototype in PROTOTYPES.items()}
_TIERS: Final = "", "fast-", "express-"
# In the order in which FLE appends the groups.
_MEMBERS: Final = {
    Prototype.PipeGroup: ["pipe", "pipe-to-ground"],
    Prototype.ElectricityGroup: [f"{size}-electric-pole" for size in ("small", "medium", "big")],
    Prototype.StoneWall: ["stone-wall"],
    Prototype.BeltGroup: [f"{tier}{kind}-belt" for tier in _TIERS for kind in ("transport", "underground")],
}
GROUPED_NAMES: Final = frozenset(name for names in _MEMBERS.values() for name in names)
_GROUP_REQUESTS: Final = _MEMBERS.keys() - {Prototype.StoneWall}
_EVERYTHING: Final[frozenset[Any]] = frozenset()


def models_of(lines: list[str]) -> list[Model]:
    """New ones, which a program may change."""
    entities = [validated(*from_line(line)) for line in lines]
    return [entity.model(is_shared=False) for entity in entities if entity is not None]


def arrange(found: list[Model], entities: Any = _EVERYTHING, position: Any = None, radius: Any = 0) -> list[Model]:
    """The result of `get_entities` with these arguments, given the models of what it found. It changes no model."""
    wanted: Any = entities if isinstance(entities, set | frozenset) else {entities}
    if wanted:
        names = {name for each in wanted for name in _MEMBERS.get(each, ())}
        names.update(_NAMES[each] for each in wanted if each in _NAMES)
        found = [model for model in found if model.name in names]
        if position is None and wanted.isdisjoint(_GROUP_REQUESTS):
            return found
    singles: list[Model] = []
    members: list[list[Model]] = [[] for _ in _MEMBERS]
    lists = {name: models for names, models in zip(_MEMBERS.values(), members, strict=True) for name in names}
    for model in found:
        lists.get(model.name, singles).append(model)
    pipes, poles, walls, belts = members
    try:
        groups = [*agglomerate_groupable_entities(pipes), *group_poles(poles), *agglomerate_groupable_entities(walls)]
        belt_groups = group_belts(belts)
    except Exception as error:
        raise Exception(f"Error in GetEntities: {error}") from error
    if wanted and position is None and Prototype.BeltGroup not in wanted:
        belt_groups = [belt for group in belt_groups for belt in group.belts if belt.prototype in wanted]
    return singles + groups + belt_groups
