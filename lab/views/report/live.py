"""The pages of a game in play. Spectators see each seat's score and factory; a seat's token also shows its programs."""

import asyncio
import json

import msgspec
from aiohttp import web

from lab.games.factorio.connection import Outbox
from lab.games.factorio.episode import Episode
from lab.games.factorio.server import converse, socket_for
from lab.policy.tokens import authorised_slot
from lab.replay.scene import Terrain
from lab.text import plain
from lab.views.report.frames import FrameDiffer
from lab.views.report.page import page


def live_routes(episode: Episode) -> list[web.RouteDef]:
    config, setting = episode.config, episode.setting
    names = [plain(name) for name in config.names]

    def own_slot(request: web.Request) -> int | None:
        is_seat = request.path == "/client/player" or "slot" in request.query
        return authorised_slot(request, config.tokens) if is_seat else None

    async def show(request: web.Request) -> web.Response:
        game = {"task": config.task, "world": setting.world, "seed": setting.seed, "steps": config.max_steps}
        data = game | {"names": names, "slot": own_slot(request)}
        return web.Response(text=page(" vs ".join(names), "live.js", data, live=True), content_type="text/html")

    async def feed(request: web.Request) -> web.StreamResponse:
        slot, socket, outbox = own_slot(request), socket_for(request), Outbox()
        sending = asyncio.create_task(_send_frames(episode, slot, outbox))
        try:
            return await converse(request, socket, outbox, lambda frame: None)
        finally:
            sending.cancel()

    return [web.get("/client/global", show), web.get("/client/player", show), web.get("/client/feed", feed)]


async def _send_frames(episode: Episode, own_slot: int | None, outbox: Outbox) -> None:
    """Whenever spectators get news, send the steps that this page has yet to see."""
    differs = [FrameDiffer(with_programs=slot == own_slot) for slot in range(len(episode.connections))]
    sent = [0] * len(differs)
    news = episode.watch()

    def send(**message: object) -> None:
        outbox.put_nowait(json.dumps(message))

    try:
        while await news.get() is not None:
            for seat in episode.seats:
                for step in seat.steps[sent[seat.slot] :]:
                    if not any(sent):
                        send(terrain=msgspec.structs.asdict(msgspec.convert(episode.briefing.map, Terrain)))
                    send(slot=seat.slot, frame=differs[seat.slot].frame(step))
                    sent[seat.slot] += 1
                    await asyncio.sleep(0)  # A page that joins late must not hold up the players.
        send(result=episode.result)
        outbox.put_nowait(None)
    finally:
        episode.unwatch(news)
