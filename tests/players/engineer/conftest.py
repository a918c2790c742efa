import json

import pytest

from lab.engine.prototypes import RECIPES
from players.engineer.recipes import read_cookbook


@pytest.fixture(scope="session")
def cookbook():
    """Every recipe with one product, as the game would report it."""
    printed = {
        recipe.products[0].name: [
            name,
            {each.name: each.amount for each in recipe.ingredients},
            recipe.products[0].amount,
        ]
        for name, recipe in RECIPES.items()
        if len(recipe.products) == 1 and name in (recipe.products[0].name, "basic-oil-processing")
    }
    return read_cookbook(f"1: ({json.dumps(printed)!r},)")


@pytest.fixture
def inventory():
    """What the league starts a seat with, as far as the planner can use it."""
    machines = {"assembling-machine-2": 10, "electric-furnace": 10, "chemical-plant": 5, "oil-refinery": 5}
    mines = {"electric-mining-drill": 50, "pumpjack": 10, "burner-mining-drill": 50, "stone-furnace": 10}
    power = {"offshore-pump": 2, "boiler": 2, "steam-engine": 2, "medium-electric-pole": 500}
    transport = {"transport-belt": 500, "inserter": 50, "pipe": 500, "pipe-to-ground": 100, "storage-tank": 10}
    return machines | mines | power | transport
