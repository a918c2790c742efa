"""One match of a tournament: a server on loopback, a process for each policy, and the files they leave."""

import asyncio
import os
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import cast

from lab.game import server, uris
from lab.game.config import Setting, parse_game_config
from lab.game.episode import Episode
from lab.game.policies.contestant import Contestant
from lab.game.policies.telemetry import telemetry_route
from lab.game.records import SeatRecord
from lab.game.redaction import Redactor, credentials
from lab.game.replay import encode_replay
from lab.seat import ClockMode, ForkServer
from tournament.errors import HostFault
from tournament.events import GameEvent
from tournament.game import Match, Outcome
from tournament.records import SeatOutcome

LOOPBACK = "127.0.0.1"


class LocalMatch:
    def __init__(self, match: Match, folder: Path, emit: Callable[[GameEvent], None]) -> None:
        self._match, self._folder = match, folder
        self._tokens = [secrets.token_hex(16) for _ in match.players]
        environments = [os.environ, *(player.env for player in match.players)]
        self._redactor = Redactor([*self._tokens, *(key for env in environments for key in credentials(env))])
        names = [{"name": player.name} for player in match.players]
        self._episode = Episode(
            parse_game_config({**match.rules, "task": match.task, "players": names, "tokens": self._tokens}),
            Setting(match.world, match.seed, cast(ClockMode, match.clock)),
            on_step=lambda seat, step: self._contestants[seat.slot].step_played(step),
            on_seat_over=lambda seat: self._contestants[seat.slot].seat_over(seat),
            aliases=match.aliases,
        )
        self._contestants: list[Contestant] = [
            Contestant(match, slot, line, folder, self._redactor, emit) for slot, line in enumerate(self._episode.lines)
        ]

    async def play(self, forks: ForkServer) -> Outcome:
        try:
            return await self._play(forks)
        except OSError as error:
            raise HostFault(f"this machine could not give the match a file, port or process: {error}") from None

    async def _play(self, forks: ForkServer) -> Outcome:
        episode = self._episode
        # No spectators' socket: a policy could read the real names there.
        routes = [server.player_route(episode), telemetry_route(self._tokens, self._folder, self._redactor)]
        async with AsyncExitStack() as running:
            port = await running.enter_async_context(server.listening(routes, LOOPBACK, 0))
            for slot, contestant in enumerate(self._contestants):
                await running.enter_async_context(contestant.running(self._variables(slot, port)))
            results = await episode.play(forks)
            replay = await asyncio.to_thread(encode_replay, episode, self._redactor)
            await uris.write_json(str(self._folder / "replay.json"), replay)
            if episode.fault:
                raise HostFault(self._redactor.text(episode.fault))
            await asyncio.gather(*(contestant.let_finish() for contestant in self._contestants))
        return Outcome(tuple(self._outcome(seat) for seat in episode.seats), results)

    def _variables(self, slot: int, port: int) -> dict[str, str]:
        query = f"slot={slot}&token={self._tokens[slot]}"
        socket = f"ws://{LOOPBACK}:{port}/player?{query}"
        return {
            "COWORLD_PLAYER_WS_URL": socket,
            "COGAMES_ENGINE_WS_URL": socket,
            "COWORLD_PLAYER_ARTIFACT_UPLOAD_URL": f"http://{LOOPBACK}:{port}/telemetry?{query}",
            "LAB_SEED": str(self._match.seed),
        }

    def _outcome(self, seat: SeatRecord) -> SeatOutcome:
        return SeatOutcome(
            score=seat.totals.score,
            steps=seat.programs_run,
            error_steps=seat.error_steps,
            noop_steps=seat.noop_steps,
            fallback_steps=self._contestants[seat.slot].fallback_steps,
            unreliable=seat.unreliable and self._redactor.text(seat.unreliable),
        )
