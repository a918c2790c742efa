"""A worker asks the runner before each call to a model, so that one ledger holds the cap for the whole cluster."""

import asyncio
import pickle
import uuid
from contextlib import suppress

from distributed import Client, Worker

from tournament.budget import Budget, Entry, Refusal
from tournament.errors import LabError

_waiting: dict[str, asyncio.Future[Refusal | None]] = {}  # on a worker, by request_id


def relayed_budget(worker: Worker, topic: str, key: str) -> Budget:
    """The budget of the match whose task is named `key`, on its worker."""

    async def enter(entry: Entry) -> Refusal | None:
        request_id = uuid.uuid4().hex
        _waiting[request_id] = asyncio.get_running_loop().create_future()
        worker.log_event(budget_topic(topic), (key, worker.address, request_id, pickle.dumps(entry)))
        try:
            return await _waiting[request_id]
        finally:
            del _waiting[request_id]

    return enter


def budget_topic(topic: str) -> str:
    return f"{topic}-budget"


async def answer(client: Client, budget: Budget, address: str, request_id: str, entry: bytes) -> None:
    """On the runner: enter what a worker sent, and tell it the outcome."""
    try:
        refusal = await budget(pickle.loads(entry))
    except LabError as error:
        refusal = Refusal("budget", str(error))
    with suppress(OSError):  # the worker is gone, which its match finds out for itself
        await client.run(_deliver, request_id, refusal, workers=[address])


async def _deliver(request_id: str, refusal: Refusal | None) -> None:
    if (waiting := _waiting.get(request_id)) and not waiting.done():
        waiting.set_result(refusal)
