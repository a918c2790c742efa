"""Lets each policy ask the run's budget before it calls a model, from this machine or from a container."""

import msgspec
from aiohttp import web

from lab.policy.redaction import Redactor
from lab.policy.tokens import authorised_slot
from tournament.budget import Entry
from tournament.errors import LabError
from tournament.game import Match


class _Request(msgspec.Struct):
    reserve: int | None = None
    refund: int = 0
    bar: str = ""


def budget_route(tokens: list[str], match: Match, redactor: Redactor) -> web.RouteDef:
    async def enter(request: web.Request) -> web.Response:
        player = match.players[authorised_slot(request, tokens)].name
        try:
            asked = msgspec.json.decode(await request.read(), type=_Request)
        except msgspec.DecodeError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        calls, change = int(asked.reserve is not None), (asked.reserve or 0) - asked.refund
        try:
            refusal = await match.budget(Entry(player, calls, change, redactor.text(asked.bar)))
        except LabError as error:
            return web.json_response({"cause": "budget", "detail": str(error)})
        return web.json_response(msgspec.to_builtins(refusal))

    return web.post("/budget", enter)
