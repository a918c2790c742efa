import pytest

from lab.api import Lab
from players.client import as_program, returned
from players.engineer.layout import Terrain
from players.engineer.recipes import NAMED_RECIPES, WITH_BY_PRODUCTS, read_cookbook
from players.engineer.survey import survey


@pytest.fixture(scope="session")
def surveyed():
    """The observation after the engineer's first step."""
    with Lab() as lab, lab.world() as world:
        return world.run(as_program(survey, [*NAMED_RECIPES.values(), *WITH_BY_PRODUCTS.values()])).observation


@pytest.fixture(scope="session")
def terrain(surveyed):
    return Terrain(returned(surveyed)["fence"], returned(surveyed)["patches"])


@pytest.fixture(scope="session")
def cookbook(surveyed):
    return read_cookbook(returned(surveyed)["recipes"])


@pytest.fixture(scope="session")
def inventory(surveyed):
    return surveyed["inventory"]
