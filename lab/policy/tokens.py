"""Tells which seat's policy sent an HTTP request."""

import hmac

from aiohttp import web


def authorised_slot(request: web.Request, tokens: list[str]) -> int:
    offered = request.query.get("token", "").encode(errors="replace")
    for slot, token in enumerate(tokens):
        if request.query.get("slot") == str(slot) and hmac.compare_digest(offered, token.encode()):
            return slot
    raise web.HTTPForbidden(text="Unknown slot, or wrong token.")
