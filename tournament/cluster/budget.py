"""A worker asks the runner before each call to a model, so that one ledger holds the cap for the whole cluster."""

import asyncio
import pickle
import uuid
from contextlib import suppress

from distributed import Client, Worker

from tournament.budget import Budget, Entry, Refusal
from tournament.errors import LabError

_waiting: dict[str, asyncio.Future[Refusal | None]] = {}  # on a worker, by ticket


def relayed_budget(worker: Worker, topic: str, key: str) -> Budget:
    """The budget of the match whose task is named `key`, on its worker."""

    async def enter(entry: Entry) -> Refusal | None:
        ticket = uuid.uuid4().hex
        _waiting[ticket] = asyncio.get_running_loop().create_future()
        worker.log_event(budget_topic(topic), (key, worker.address, ticket, pickle.dumps(entry)))
        try:
            return await _waiting[ticket]
        finally:
            del _waiting[ticket]

    return enter


def budget_topic(topic: str) -> str:
    return f"{topic}-budget"


async def answer(client: Client, budget: Budget, address: str, ticket: str, entry: bytes) -> None:
    """On the runner: enter what a worker sent, and tell it the outcome."""
    try:
        refusal = await budget(pickle.loads(entry))
    except LabError as error:
        refusal = Refusal("budget", str(error))
    with suppress(OSError):  # the worker is gone, which its match finds out for itself
        await client.run(_deliver, ticket, refusal, workers=[address])


async def _deliver(ticket: str, refusal: Refusal | None) -> None:
    if (waiting := _waiting.get(ticket)) and not waiting.done():
        waiting.set_result(refusal)
