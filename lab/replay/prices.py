"""What the production score pays for each item and fluid. A test holds the table equal to what FLE works out."""

from functools import cache
from importlib.resources import files

import msgspec


@cache
def all_prices() -> dict[str, float]:
    return msgspec.json.decode(files("lab.replay").joinpath("prices.json").read_bytes(), type=dict[str, float])


def price_of(name: str) -> float:
    return all_prices().get(name, 0)
