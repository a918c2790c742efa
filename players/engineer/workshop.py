"""What a factory needs beyond the starting inventory, and how to craft it by hand from iron."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from players.engineer import Infeasible
from players.engineer.recipes import Cookbook

# Each yields one item a craft. Belts and cables yield two, which `craft_item` counts double in the score,
# so a plan makes do with the belts and inserters that it is given.
CRAFTABLE = ["long-handed-inserter", "steam-engine", "boiler", "iron-chest", "iron-gear-wheel", "pipe"]
CAMP_FURNACES, FURNACE_CAPACITY = 8, 100
_CAMP_KIT = {"burner-mining-drill": CAMP_FURNACES, "stone-furnace": CAMP_FURNACES}


@dataclass
class Order:
    plates: int = 0  # of iron, to smelt first
    crafts: list[tuple[str, int]] = field(default_factory=list)  # ingredients before what they go into


def order_for(bill: Mapping[str, int], inventory: Mapping[str, int], cookbook: Cookbook) -> Order:
    stock, order = Counter(inventory), Order()

    def take(item: str, count: int) -> None:
        missing = max(count - stock[item], 0)
        stock[item] -= count - missing
        if not missing:
            return
        if item == "iron-plate":
            order.plates += missing
        elif item in CRAFTABLE:
            for ingredient, amount in cookbook[item].ingredients.items():
                take(ingredient, missing * int(amount))
            order.crafts.append((item, missing))
        else:
            raise Infeasible(f"{missing} {item} short")

    for item, count in {**_CAMP_KIT, **bill}.items():
        take(item, count)
    if order.plates > CAMP_FURNACES * FURNACE_CAPACITY:
        raise Infeasible(f"the furnaces cannot hold {order.plates} plates")
    return order
