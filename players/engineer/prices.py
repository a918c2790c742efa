"""What the production score pays for an item. FLE does not tell, so this follows its formula."""

from math import log, sqrt

from players.engineer.recipes import GAS, NAMED_RECIPES, OILS, WITH_BY_PRODUCTS, Cookbook

RAW_PRICES = {"iron-ore": 3.1, "copper-ore": 3.6, "coal": 3, "stone": 2.4, "crude-oil": 0.2, "water": 0.001}


def price(item: str, cookbook: Cookbook) -> float:
    """The price doubles with each further kind of ingredient, so deep recipes pay far more for the same ore."""
    if item in RAW_PRICES:
        return RAW_PRICES[item]
    recipe = cookbook[WITH_BY_PRODUCTS[GAS] if item in OILS else NAMED_RECIPES.get(item, item)]
    share = 1 / (len(recipe.products) * recipe.products[item])
    cost = share * sum(count * price(ingredient, cookbook) for ingredient, count in recipe.ingredients.items())
    return cost * 2.0 ** (len(recipe.ingredients) - 1) + log(share * recipe.seconds + 1) * sqrt(cost)
