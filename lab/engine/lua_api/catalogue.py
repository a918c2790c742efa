"""The prototypes as plain Lua tables, made once. Scoring walks all of them, so they must cost no call into Python."""

from typing import Any

from lab.engine.lua_api.arguments import corners
from lab.engine.lua_api.bridge import Bridge
from lab.engine.prototypes import ENTITIES, FLUIDS, ITEMS, RECIPES, Amount, EntityPrototype, Item, Recipe


def ingredient(amount: Amount) -> dict[str, Any]:
    return {"type": amount.type, "name": amount.name, "amount": amount.amount}


def product(amount: Amount) -> dict[str, Any]:
    return ingredient(amount) | {"probability": amount.probability}


class Catalogue:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self.fluids = bridge.ordered({name: {"name": name} for name in FLUIDS})
        self.items = bridge.ordered({name: self._item(item) for name, item in ITEMS.items()})
        self.recipes = bridge.ordered({name: self._recipe(recipe) for name, recipe in RECIPES.items()})
        self.entities = bridge.ordered({name: self._entity(entity) for name, entity in ENTITIES.items()})

    def _item(self, item: Item) -> dict[str, Any]:
        return {
            "name": item.name,
            "type": item.type,
            "stack_size": item.stack_size,
            "fuel_value": item.fuel_value,
            "fuel_category": item.fuel_category,
            "rocket_launch_products": [product(item.rocket_launch_product)] if item.rocket_launch_product else [],
            "has_flag": item.flags.__contains__,
        }

    def _recipe(self, recipe: Recipe) -> dict[str, Any]:
        return {
            "name": recipe.name,
            "category": recipe.category,
            "energy": recipe.energy,
            "enabled": recipe.enabled,
            "allow_decomposition": recipe.allow_decomposition,
            "ingredients": self._list([ingredient(amount) for amount in recipe.ingredients]),
            "products": self._list([product(amount) for amount in recipe.products]),
        }

    def _entity(self, entity: EntityPrototype) -> dict[str, Any]:
        return {
            "name": entity.name,
            "type": entity.type,
            "collision_box": corners(entity.box),
            "collision_mask": dict.fromkeys(entity.collision_mask, True),
            "tile_width": entity.tile_width,
            "tile_height": entity.tile_height,
            "max_health": entity.max_health,
            "mineable_properties": {
                "minable": entity.mining_time is not None,
                "mining_time": entity.mining_time,
                "products": [product(amount) for amount in entity.mining_products] or None,
            },
            "resource_category": entity.resource_category,
            "resource_categories": dict.fromkeys(entity.resource_categories, True) or None,
            "mining_drill_radius": entity.resource_searching_radius or None,
            "infinite_resource": bool(entity.infinite_depletion_amount),
            "fluid": self.fluids[entity.fluid] if entity.fluid else None,
            "fixed_recipe": entity.fixed_recipe,
            "rocket_parts_required": entity.rocket_parts_required or None,
            "electric_energy_source_prototype": {"drain": entity.drain} if entity.energy_source == "electric" else None,
        }

    def _list(self, values: list[Any]) -> Any:
        return self._bridge.ordered(dict(enumerate(values, 1)))
