import json
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from lab.seat import ForkServer, SeatSpec


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def forks():
    async with ForkServer() as server:
        # Once it is ready, the server can be used from each test's own event loop.
        await server.ready()
        yield server


@pytest.fixture
async def open_seat(forks):
    """Opens a seat with the given `SeatSpec` fields, and closes it after the test."""
    async with AsyncExitStack() as seats:

        async def open_one(**spec):
            return await seats.enter_async_context(await forks.open_seat(SeatSpec(**spec)))

        yield open_one


@pytest.fixture
async def seat(open_seat):
    return await open_seat()


@pytest.fixture
def smelter():
    """A program that leaves one fuelled drill feeding one fuelled furnace."""
    return (
        "ore = nearest(Resource.IronOre)\n"
        "move_to(ore)\n"
        "drill = place_entity(Prototype.BurnerMiningDrill, direction=Direction.DOWN, position=ore)\n"
        "furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)\n"
        "insert_item(Prototype.Coal, drill, quantity=40)\n"
        "insert_item(Prototype.Coal, furnace, quantity=40)\n"
    )


@pytest.fixture
def observed():
    return lambda outcome: json.loads(outcome.observation_json)
