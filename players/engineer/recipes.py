"""What is made from what, and in which machine.

The game is asked for ingredients and yields. Its API leaves out crafting times and machines, so they are listed here.
"""

import json
from dataclasses import dataclass

from players.engineer.layout import Direction

FLUIDS = {"water", "crude-oil", "petroleum-gas", "sulfuric-acid", "lubricant", "heavy-oil"}


@dataclass(frozen=True)
class Port:
    """Where a machine that is placed facing up takes or gives a fluid."""

    side: Direction
    column: int


@dataclass(frozen=True)
class Machine:
    name: str
    size: int = 3
    speed: float = 1
    kilowatts: float = 0
    inlets: tuple[Port, ...] = ()
    outlets: tuple[Port, ...] = ()
    needs_recipe: bool = False


_UP, _DOWN = Direction.UP, Direction.DOWN
DRILL = Machine("electric-mining-drill", speed=0.68, kilowatts=90)  # 0.7 with research, less waits for the belt
PUMPJACK = Machine("pumpjack", speed=1.2, kilowatts=90, outlets=(Port(_UP, 2),))  # 1.4, until the well sinks
FURNACE = Machine("electric-furnace", speed=2, kilowatts=186)
ASSEMBLER = Machine("assembling-machine-2", speed=0.75, kilowatts=155, inlets=(Port(_UP, 1),), needs_recipe=True)
CHEMICAL_PLANT = Machine(
    "chemical-plant", kilowatts=217, inlets=(Port(_DOWN, 2), Port(_DOWN, 0)), outlets=(Port(_UP, 2),), needs_recipe=True
)
REFINERY = Machine(
    "oil-refinery", size=5, kilowatts=434, inlets=(Port(_DOWN, 3),), outlets=(Port(_UP, 4),), needs_recipe=True
)
CHEST = Machine("iron-chest", size=1)
TANK = Machine("storage-tank", inlets=(Port(_UP, 0),))

# Seconds a craft, at speed 1. Any other recipe takes half a second in an assembler.
_SECONDS: dict[Machine, dict[str, float]] = {
    FURNACE: {"iron-plate": 3.2, "copper-plate": 3.2, "stone-brick": 3.2, "steel-plate": 16},
    REFINERY: {"basic-oil-processing": 5},
    CHEMICAL_PLANT: {"plastic-bar": 1, "sulfur": 1, "sulfuric-acid": 1, "battery": 4, "lubricant": 1},
    ASSEMBLER: {
        "advanced-circuit": 6,
        "automation-science-pack": 5,
        "chemical-science-pack": 24,
        "electric-engine-unit": 10,
        "electric-furnace": 5,
        "engine-unit": 10,
        "firearm-magazine": 1,
        "flying-robot-frame": 20,
        "grenade": 8,
        "logistic-science-pack": 6,
        "low-density-structure": 20,
        "military-science-pack": 10,
        "piercing-rounds-magazine": 3,
        "processing-unit": 10,
        "production-science-pack": 21,
        "productivity-module": 15,
        "utility-science-pack": 21,
    },
}


@dataclass(frozen=True)
class Recipe:
    name: str
    ingredients: dict[str, float]
    amount: float  # of the product, from one craft
    machine: Machine
    seconds: float


Cookbook = dict[str, Recipe]  # by product

_MINED = {ore: Recipe(ore, {}, 1, DRILL, 1) for ore in ("iron-ore", "copper-ore", "coal", "stone")}
_MINED["crude-oil"] = Recipe("crude-oil", {}, 10, PUMPJACK, 1)
_RECIPE_NAMES = {"petroleum-gas": "basic-oil-processing"}  # the others are named after their product
_WITHOUT_RECIPE = [*_MINED, "water", "heavy-oil"]  # heavy oil comes only with by-products, which are not planned for


def research(products: list[str]) -> str:
    """A program that prints the recipes of the products, and of all that goes into them."""
    return f"""\
import json

def look_up(product, known):
    if product not in known and product not in {_WITHOUT_RECIPE}:
        recipe = get_prototype_recipe({_RECIPE_NAMES}.get(product, product))
        ingredients = {{each.name: each.count for each in recipe.ingredients}}
        known[product] = [recipe.name, ingredients, recipe.products[0].count]
        for ingredient in ingredients:
            look_up(ingredient, known)

cookbook = {{}}
for product in {products}:
    look_up(product, cookbook)
print(json.dumps(cookbook))
"""


def read_cookbook(output: str) -> Cookbook:
    """The recipes in the output of `research`, and those of mining."""
    cookbook = dict(_MINED)
    printed = json.loads(output[output.index("{") : output.rindex("}") + 1])
    for product, (name, ingredients, amount) in printed.items():
        machine = next((machine for machine, recipes in _SECONDS.items() if name in recipes), ASSEMBLER)
        cookbook[product] = Recipe(name, ingredients, amount, machine, _SECONDS[machine].get(name, 0.5))
    return cookbook
