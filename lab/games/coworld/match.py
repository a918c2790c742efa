"""One match of a hosted game: start it, seat the players once it is healthy, and wait for its results."""

import asyncio
import secrets
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path

import aiohttp

from lab.containers.names import Exposure
from lab.containers.on_demand import DockerOnDemand
from lab.games.coworld.addresses import Addresses, find_addresses
from lab.games.coworld.exchange import (
    FAILURE,
    REPLAY,
    RESULTS,
    ExchangeFolder,
    Json,
    exchange,
    file_variables,
    scores_in,
)
from lab.policy.failures import Failure, end_of, explain_exit
from lab.policy.observation import observing
from lab.policy.process import PolicyProcess
from lab.policy.redaction import Redactor, secrets_of
from lab.policy.start import player_variables, started
from tournament.config.model import HostedGame
from tournament.errors import HostFault, LabError
from tournament.events import EmitGameEvent
from tournament.game import Match, Outcome
from tournament.inputs.record import GAME
from tournament.records import SeatOutcome

POLL_SECONDS = 0.1
START_SECONDS = 180
EXIT_SECONDS = 30  # the contract's allowance for a player, after the end
EXIT_CODE_SECONDS = 1  # after its results, for a game to say by its exit code that they are not valid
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
        self._seats: list[PolicyProcess] = []
        self._blamed: set[int] = set()

    async def play(self) -> Outcome:
        try:
            with exchange(self._config()) as files, observing() as self._observation:
                results = await self._play(files)
                inputs = await asyncio.to_thread(self._observation.inputs, files.path)
                # The tokens are worthless by now, and masking them could break a binary format.
                if replay := await asyncio.to_thread(lambda: Redactor(self._keys).data(files.read(REPLAY))):
                    await asyncio.to_thread((self._folder / REPLAY).write_bytes, replay)
        except OSError as error:
            raise HostFault(f"this machine could not give the match a file, port or process: {error}") from None
        if results.get("names") == self._match.aliases:
            results["names"] = [player.name for player in self._match.players]
        scores = scores_in(results, len(self._tokens))
        return Outcome(tuple(SeatOutcome(score=score, steps=0) for score in scores), results, inputs=inputs)

    def _config(self) -> Json:
        table = self._table
        config: Json = {"players": [{"name": alias} for alias in self._match.aliases]} if table.send_players else {}
        config |= table.model_dump(mode="json")["config"] | {"tokens": self._tokens}
        return config | ({table.seed_key: self._match.seed} if table.seed_key else {})

    async def _play(self, files: ExchangeFolder) -> Json:
        addresses = await find_addresses(self._match.players, self._docker)
        async with AsyncExitStack() as processes:
            game = await processes.enter_async_context(self._game(files, addresses))
            await self._wait_until_healthy(game, addresses)
            for slot in range(len(self._tokens)):
                self._seats.append(await processes.enter_async_context(self._player(slot, addresses)))
            results = await self._wait_for_results(game, files)
            await asyncio.gather(self._let_finish(game, files), _exit_of(game))
            if game.returncode or results.get("end_reason") == "sim_fault":
                raise HostFault(_with_log(game, "wrote results, but failed"))
        return results

    def _game(self, files: ExchangeFolder, addresses: Addresses) -> AbstractAsyncContextManager[PolicyProcess]:
        process, exposure = self._table.process, None
        folder, host, port = files.path, addresses.host, addresses.port
        if process.image:
            exposure = Exposure({folder: CONTAINER_FOLDER}, {CONTAINER_PORT: (host, port)})
            folder, host, port = CONTAINER_FOLDER, "0.0.0.0", CONTAINER_PORT
        contract = file_variables(folder) | {"COGAME_HOST": host, "COGAME_PORT": str(port)}
        variables = self._observation.variables(GAME, process, player_variables(process, self._match.seed) | contract)
        return started(process, variables, self._folder / "game.log", self._redactor, self._docker, exposure)

    def _player(self, slot: int, addresses: Addresses) -> AbstractAsyncContextManager[PolicyProcess]:
        player = self._match.players[slot]
        variables = player_variables(player, self._match.seed, addresses.socket_url(player, slot, self._tokens[slot]))
        variables = self._observation.variables(player.name, player, variables)
        return started(player, variables, self._log_path(slot), self._redactor, self._docker)

    async def _wait_until_healthy(self, game: PolicyProcess, addresses: Addresses) -> None:
        url = f"http://{addresses.host}:{addresses.port}/healthz"
        try:
            async with asyncio.timeout(min(START_SECONDS, self._table.timeout_seconds)):
                while not game.exited.is_set():
                    with suppress(aiohttp.ClientError):
                        async with aiohttp.request("GET", url, raise_for_status=True):
                            return
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            raise HostFault(_with_log(game, "never answered /healthz at COGAME_HOST and COGAME_PORT")) from None
        if game.returncode == BAD_CONFIG:  # every other match would fail too, so stop the run
            raise LabError(_with_log(game, "refused its settings. Check [game] and [game.config]"))
        raise HostFault(_with_log(game, f"exited with code {game.returncode} before it was ready"))

    async def _wait_for_results(self, game: PolicyProcess, files: ExchangeFolder) -> Json:
        """A game may linger after writing them, so its exit is not waited for."""
        try:
            async with asyncio.timeout(self._table.timeout_seconds):
                while True:
                    over = game.exited.is_set()
                    results = files.document(RESULTS, self._redactor)
                    self._report_players(files)
                    if results is not None:
                        return results
                    if over:
                        raise HostFault(_with_log(game, f"exited with code {game.returncode} and no results"))
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            problem = f"had no results after {self._table.timeout_seconds:g} s, which is game.timeout_seconds"
            raise HostFault(_with_log(game, problem)) from None

    async def _let_finish(self, game: PolicyProcess, files: ExchangeFolder) -> None:
        """Wait for the players to leave, and for a replay that is written after the results."""
        with suppress(TimeoutError):
            async with asyncio.timeout(EXIT_SECONDS):
                for seat in self._seats:
                    await seat.exited.wait()
                size = 0
                while not game.exited.is_set() and not 0 < size == files.size(REPLAY):
                    size = files.size(REPLAY)
                    await asyncio.sleep(POLL_SECONDS)
        self._report_players(files)
        for slot, seat in enumerate(self._seats):
            if not seat.exited.is_set():
                self._blame(
                    slot, Failure(f"the policy was still running {EXIT_SECONDS} s after the end, and was killed")
                )

    def _report_players(self, files: ExchangeFolder) -> None:
        for slot, seat in enumerate(self._seats):
            if seat.returncode and slot not in self._blamed:
                ending = explain_exit(self._match.players[slot], seat.returncode, True, seat.log.take_recent())
                self._blame(slot, ending, fatal=True)
        match files.document(FAILURE, self._redactor):
            case {"failed_policy_index": int(slot), "message": str(message)} if 0 <= slot < len(self._seats):
                self._blame(slot, Failure(f"the game reports: {message:.500}"))

    def _blame(self, slot: int, failure: Failure, fatal: bool = False) -> None:
        if slot not in self._blamed:
            self._blamed.add(slot)
            self._emit(failure.as_event(self._match.id, slot, None, self._log_path(slot), fatal))

    def _log_path(self, slot: int) -> Path:
        return self._folder / f"seat-{slot}.log"


async def _exit_of(game: PolicyProcess) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(game.exited.wait(), EXIT_CODE_SECONDS)


def _with_log(game: PolicyProcess, problem: str) -> str:
    words = end_of(game.log.take_recent())
    return f"the game {problem}." + (f" The end of game.log:\n{words}" if words else "")
