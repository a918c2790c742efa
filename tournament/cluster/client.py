"""The executor that sends matches to a Dask scheduler."""

import asyncio
import dataclasses
import logging
import pickle
import uuid
import warnings
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Self

from distributed import Client, KilledWorker
from msgspec.structs import replace

from tournament.budget import Budget
from tournament.cluster import worker
from tournament.cluster.budget import answer, budget_topic
from tournament.cluster.payloads import MatchRequest, MatchResponse
from tournament.concurrency import write_in_thread
from tournament.config.model import Config
from tournament.errors import HostFault, LabError
from tournament.events import EmitGameEvent, GameEvent, PolicyFailed, Waiting
from tournament.game import Games, Match, Needed, Outcome
from tournament.run_folder.files import writing

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60


class WorkerLost(HostFault):
    retries = 3

    def __str__(self) -> str:
        return "its worker was lost"


class FilesLacking(HostFault):
    retries = 50  # a policy that stops at the first file that it lacks shows them one at a time


class Cluster:
    """Implements `tournament.play.executor.Executor`."""

    def __init__(self, game: Games, address: str) -> None:
        self.game, self._address = game, address
        self._topic = f"lab-{uuid.uuid4().hex}"
        self._needed: dict[str, Needed] = {}  # by name, what a process looked for and had not been sent
        self._relays: dict[str, _Relay] = {}
        self._answers: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters is raised, with its fix
        try:
            self._client = await Client(self._address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            fix = "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
            raise LabError(f"No Dask scheduler answers at {self._address!r} ({error}). {fix}") from None
        try:
            self._threads = await self._count_threads()
        except BaseException:
            await self._client.close()
            raise
        self._client.subscribe_topic(self._topic, self._relay)
        self._client.subscribe_topic(budget_topic(self._topic), self._answer)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()

    def default_jobs(self, seats: int) -> int:
        """A match for each of the workers' threads."""
        return self._threads

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        """Each worker checks its own machine as it plays."""

    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome:
        request = await asyncio.to_thread(MatchRequest.pack, match, self.game, dict(self._needed))
        key = f"match-{uuid.uuid4().hex}"
        self._relays[key] = relay = _Relay(folder, emit, match.budget)
        try:
            response = await self._submit(key, request, relay)
        finally:
            del self._relays[key]
        relay.finish(response)
        with writing(folder):
            await write_in_thread(_write_files, folder, response.files)
        if isinstance(response.ending, LabError):
            raise response.ending
        game, inputs, lacked = self.game.pick(match), {}, Needed()
        for name, reported in response.ending.inputs.items():
            process = game.processes(match.players)[name]
            inputs[name], needed = await asyncio.to_thread(game.from_worker, process, reported, response.root)
            known, lacking = self._needed.get(name, {}), request.lacks(needed)
            self._needed[name] = known | {path: whole or known.get(path, False) for path, whole in lacking.items()}
            lacked |= lacking
        if read := [path for path, whole in lacked.items() if whole]:
            raise FilesLacking(f"its worker had not been sent {min(read)}, which is read there")
        if lacked:
            raise FilesLacking("its worker had not been sent the names of some files that a policy may look for")
        return dataclasses.replace(response.ending, inputs=inputs)

    async def _submit(self, key: str, request: MatchRequest, relay: "_Relay") -> MatchResponse:
        self._check_connection()
        pickles = pickle.dumps(self.game), pickle.dumps(request)
        with warnings.catch_warnings(action="ignore"):  # Dask warns of a task of over 10 MB
            future = self._client.submit(worker.play, key, self._topic, *pickles, key=key)
        responded, restarted = asyncio.ensure_future(future), asyncio.ensure_future(relay.restarted.wait())
        try:
            await asyncio.wait([responded, restarted], return_when=asyncio.FIRST_COMPLETED)
            if relay.restarted.is_set():
                raise WorkerLost
            response: MatchResponse = pickle.loads(responded.result())
            return response
        except KilledWorker:
            raise WorkerLost from None
        except (CancelledError, OSError):
            self._check_connection()
            raise
        finally:
            responded.cancel()
            restarted.cancel()
            future.release()

    async def _count_threads(self) -> int:
        try:
            await self._client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise LabError(f"The cluster has no workers. Start one with: dask worker {self._address}") from None
        return sum((await self._client.nthreads()).values())

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise LabError(f"The Dask scheduler at {self._address} is gone. Start it again, then resume.")

    def _relay(self, logged: tuple[float, tuple[str, str, bytes]]) -> None:
        key, attempt, event = logged[1]
        if relay := self._relays.get(key):
            relay.receive(attempt, pickle.loads(event))

    def _answer(self, logged: tuple[float, tuple[str, str, str, bytes]]) -> None:
        key, address, request_id, entry = logged[1]
        if relay := self._relays.get(key):
            task = asyncio.create_task(answer(self._client, relay.budget, address, request_id, entry))
            self._answers.add(task)
            task.add_done_callback(self._answers.discard)


class _Relay:
    """Passes on the events of one attempt at a match, each once, and notices when Dask has begun another."""

    def __init__(self, folder: Path, emit: EmitGameEvent, budget: Budget) -> None:
        self.budget = budget
        self.restarted = asyncio.Event()
        self._folder, self._emit = folder, emit
        self._attempt: str | None = None
        self._passed = 0

    def receive(self, attempt: str, event: GameEvent | Waiting) -> None:
        self._attempt = self._attempt or attempt
        if attempt != self._attempt:
            self.restarted.set()
            return
        if isinstance(event, PolicyFailed) and event.log:
            event = replace(event, log=str(self._folder / Path(event.log).name))
        self._passed += not isinstance(event, Waiting)  # which a response does not repeat
        self._emit(event)

    def finish(self, response: MatchResponse) -> None:
        if self._attempt not in (None, response.attempt):
            raise WorkerLost
        for event in response.events[self._passed :]:
            self.receive(response.attempt, event)


def _write_files(folder: Path, files: dict[Path, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
