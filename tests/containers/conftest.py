import pytest

from lab.games.factorio.worlds import Worlds


@pytest.fixture
async def worlds(standin):
    worlds = Worlds()
    yield worlds
    await worlds.close()
