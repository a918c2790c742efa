"""What FLE's descriptions tell of a server's machines, as rows of `lab.replay.details`. They hold no times or links."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from fle.env.entities import Inventory, UndergroundBelt

from lab.engine.prototypes import RECIPES

_SMELTED_FROM = {recipe.ingredients[0].name: recipe for recipe in RECIPES.values() if recipe.category == "smelting"}


def describe_machines(entities: Iterable[Any]) -> dict[str, Any]:
    machines, undergrounds = [], []
    for entity in entities:
        place = entity.position.x, entity.position.y
        if isinstance(entity, UndergroundBelt):
            undergrounds.append([*place, entity.direction.value, "entrance" if entity.is_input else "exit"])
        elif entity.name == "pipe-to-ground":
            undergrounds.append([*place, entity.direction.value, "pipe"])
        elif held := [value for value in vars(entity).values() if isinstance(value, Inventory)]:
            machines.append([*place, [], [], [], 0, "", *_work(entity, held)])
        elif getattr(entity, "resources", None):
            machines.append([*place, [], [], [], 0, "", *_work(entity, [])])
    return {"machines": machines, "undergrounds": undergrounds}


def _work(entity: Any, inventories: list[Any]) -> tuple[list[tuple[str, int]], str, list[tuple[str, int]]]:
    """What it makes, lacks and holds."""
    contents: Counter[str] = Counter()
    for inventory in inventories:
        contents.update(dict(inventory.items()))
    recipe = RECIPES.get(getattr(getattr(entity, "recipe", None), "name", ""))
    if "furnace" in entity.name:
        recipe = next((_SMELTED_FROM[item] for item, _ in entity.furnace_source.items() if item in _SMELTED_FROM), None)
    products = recipe.products if recipe else getattr(entity, "resources", [])[:1]
    needs = recipe.items_in if recipe and entity.status.value != "working" else {}
    lacks = next((item for item, count in needs.items() if contents[item] < count), "")
    return [(product.name, 0) for product in products], lacks, list(contents.items())
