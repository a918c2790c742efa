import pytest

from lab.games.factorio.worlds import Worlds


@pytest.fixture
def notes():
    return []


@pytest.fixture
async def worlds(standin, notes):
    worlds = Worlds(notes.append)
    yield worlds
    await worlds.close()
