"""One match of a hosted game: start it, seat the players once it is healthy, and wait for its results."""

import asyncio
import secrets
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path

import aiohttp

from lab.containers.names import Exposure
from lab.containers.on_demand import DockerOnDemand
from lab.games.coworld.exchange import FAILURE, REPLAY, RESULTS, Exchange, Json, exchange, file_variables, scores_in
from lab.games.coworld.processes import Addresses, Running, find_addresses, running
from lab.policy.failures import Failure
from lab.policy.redaction import Redactor, secrets_of
from lab.policy.start import player_variables
from tournament.config.model import HostedGame
from tournament.errors import HostFault, LabError
from tournament.events import EmitGameEvent, PolicyFailed
from tournament.game import Match, Outcome
from tournament.records import SeatOutcome

POLL_SECONDS = 0.1
START_SECONDS = 180
EXIT_SECONDS = 30  # the contract's allowance for a player, after the end
VERDICT_SECONDS = 1  # for a game to disown its results with an exit code
BAD_CONFIG = 2  # the contract's exit code
CONTAINER_FOLDER, CONTAINER_PORT = Path("/coworld"), 8080


class CoworldMatch:
    def __init__(
        self, table: HostedGame, match: Match, folder: Path, emit: EmitGameEvent, docker: DockerOnDemand
    ) -> None:
        self._table, self._match, self._folder, self._emit, self._docker = table, match, folder, emit, docker
        self._tokens = [secrets.token_hex(16) for _ in match.players]
        self._keys = secrets_of([table.process, *match.players])
        self._redactor = Redactor([*self._tokens, *self._keys])
        self._seats: list[Running] = []
        self._blamed: set[int] = set()

    async def play(self) -> Outcome:
        try:
            with exchange(self._config()) as files:
                results = await self._play(files)
                # The tokens are worthless by now, and masking them could break a binary format.
                if replay := await asyncio.to_thread(lambda: Redactor(self._keys).data(files.read(REPLAY))):
                    await asyncio.to_thread((self._folder / REPLAY).write_bytes, replay)
        except OSError as error:
            raise HostFault(f"this machine could not give the match a file, port or process: {error}") from None
        if results.get("names") == self._match.aliases:
            results["names"] = [player.name for player in self._match.players]
        scores = scores_in(results, len(self._tokens))
        return Outcome(tuple(SeatOutcome(score=score, steps=0) for score in scores), results)

    def _config(self) -> Json:
        table = self._table
        config: Json = {"players": [{"name": alias} for alias in self._match.aliases]} if table.send_players else {}
        config |= table.model_dump(mode="json")["config"] | {"tokens": self._tokens}
        return config | ({table.seed_key: self._match.seed} if table.seed_key else {})

    async def _play(self, files: Exchange) -> Json:
        addresses = await find_addresses(self._match.players, self._docker)
        async with AsyncExitStack() as processes:
            game = await processes.enter_async_context(self._game(files, addresses))
            await self._wait_until_healthy(game, addresses)
            for slot in range(len(self._tokens)):
                self._seats.append(await processes.enter_async_context(self._player(slot, addresses)))
            results = await self._wait_for_results(game, files)
            await asyncio.gather(self._let_finish(game, files), _exit_of(game))
            if game.process.returncode or results.get("end_reason") == "sim_fault":
                raise HostFault(_story(game, "wrote results, but failed"))
        return results

    def _game(self, files: Exchange, addresses: Addresses) -> AbstractAsyncContextManager[Running]:
        process, exposure = self._table.process, None
        folder, host, port = files.path, addresses.host, addresses.port
        if process.image:
            exposure = Exposure({folder: CONTAINER_FOLDER}, {CONTAINER_PORT: (host, port)})
            folder, host, port = CONTAINER_FOLDER, "0.0.0.0", CONTAINER_PORT
        contract = file_variables(folder) | {"COGAME_HOST": host, "COGAME_PORT": str(port)}
        variables = player_variables(process, self._match.seed) | contract
        return running(process, variables, self._folder / "game.log", self._redactor, self._docker, exposure)

    def _player(self, slot: int, addresses: Addresses) -> AbstractAsyncContextManager[Running]:
        player = self._match.players[slot]
        variables = player_variables(player, self._match.seed, addresses.socket_url(player, slot, self._tokens[slot]))
        return running(player, variables, self._folder / f"seat-{slot}.log", self._redactor, self._docker)

    async def _wait_until_healthy(self, game: Running, addresses: Addresses) -> None:
        url = f"http://{addresses.host}:{addresses.port}/healthz"
        try:
            async with asyncio.timeout(min(START_SECONDS, self._table.timeout_seconds)):
                while not game.process.exited.is_set():
                    with suppress(aiohttp.ClientError):
                        async with aiohttp.request("GET", url, raise_for_status=True):
                            return
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            raise HostFault(_story(game, "never answered /healthz at COGAME_HOST and COGAME_PORT")) from None
        if game.process.returncode == BAD_CONFIG:  # so would every other match
            raise LabError(_story(game, "refused its settings. Check [game] and [game.config]"))
        raise HostFault(_story(game, f"exited with code {game.process.returncode} before it was ready"))

    async def _wait_for_results(self, game: Running, files: Exchange) -> Json:
        """A game may linger after writing them, so its exit is not waited for."""
        try:
            async with asyncio.timeout(self._table.timeout_seconds):
                while True:
                    over = game.process.exited.is_set()
                    results = files.document(RESULTS, self._redactor)
                    self._report_players(files)
                    if results is not None:
                        return results
                    if over:
                        raise HostFault(_story(game, f"exited with code {game.process.returncode} and no results"))
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            problem = f"had no results after {self._table.timeout_seconds:g} s, which is game.timeout_seconds"
            raise HostFault(_story(game, problem)) from None

    async def _let_finish(self, game: Running, files: Exchange) -> None:
        """Wait for the players to leave, and for a replay that is written after the results."""
        with suppress(TimeoutError):
            async with asyncio.timeout(EXIT_SECONDS):
                for seat in self._seats:
                    await seat.process.exited.wait()
                size = 0
                while not game.process.exited.is_set() and not 0 < size == files.size(REPLAY):
                    size = files.size(REPLAY)
                    await asyncio.sleep(POLL_SECONDS)
        self._report_players(files)
        for slot, seat in enumerate(self._seats):
            if not seat.process.exited.is_set():
                self._blame(
                    slot, Failure(f"the policy was still running {EXIT_SECONDS} s after the end, and was killed")
                )

    def _report_players(self, files: Exchange) -> None:
        for slot, seat in enumerate(self._seats):
            if seat.process.returncode and slot not in self._blamed:
                self._blame(slot, seat.ending(), fatal=True)
        match files.document(FAILURE, self._redactor):
            case {"failed_policy_index": int(slot), "message": str(message)} if 0 <= slot < len(self._seats):
                self._blame(slot, Failure(f"the game reports: {message:.500}"))

    def _blame(self, slot: int, failure: Failure, fatal: bool = False) -> None:
        if slot not in self._blamed:
            self._blamed.add(slot)
            where: Json = {"match": self._match.id, "seat": slot, "step": None, "log": str(self._seats[slot].log_path)}
            self._emit(PolicyFailed(**where, message=failure.message, traceback=failure.traceback, fatal=fatal))


async def _exit_of(game: Running) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(game.process.exited.wait(), VERDICT_SECONDS)


def _story(game: Running, problem: str) -> str:
    words = game.ending().traceback
    return f"the game {problem}." + (f" The end of game.log:\n{words}" if words else "")
