"""Puts a page together from the assets. It needs nothing outside itself, and its policy lets it load nothing."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Callable
from html import escape
from importlib.resources import files
from string import Template

from lab.replay.palette import CHARACTER, GROUND, PICKED, STOPPED, WAITING
from lab.text import plain

# They are joined in this order into one script, so each may use what the earlier ones define.
_VIEWER = ("dom.js", "plot.js", "drawing.js", "map.js", "findings.js", "seat.js", "viewer.js", "address.js")
_MAP_COLOURS = {name: on_dark for name, (on_dark, _) in GROUND.items()}
_MAP_COLOURS |= {"character": CHARACTER, "picked": PICKED, "stopped": STOPPED, "waiting": WAITING}


class Blobs:
    """The bulk of a page, packed so that the browser unpacks only what is looked at. Equal parts are kept once."""

    def __init__(self) -> None:
        self._packed: dict[str, str] = {}
        self._made_from: dict[bytes, str] = {}
        self.size = 0

    def add(self, value: object) -> str:
        """Returns the id by which the page finds it."""
        encoded = _json(value).encode()
        id_ = f"blob-{hashlib.sha256(encoded).hexdigest()[:16]}"
        if id_ not in self._packed:
            self._packed[id_] = b64encode(gzip.compress(encoded, compresslevel=6, mtime=0)).decode()
            self.size += len(self._packed[id_])
        return id_

    def add_made_from(self, source: bytes, make: Callable[[], object]) -> str:
        """As `add`, for a value that is slow to make and depends on `source` alone."""
        digest = hashlib.sha256(source).digest()
        if digest not in self._made_from:
            self._made_from[digest] = self.add(make())
        return self._made_from[digest]

    def html(self) -> str:
        return "\n".join(f'<script type="text/plain" id="{id_}">{text}</script>' for id_, text in self._packed.items())


def page(title: str, scripts: str, data: object, body: str = "", blobs: Blobs | None = None, live: bool = False) -> str:
    """`scripts` names the page's own assets, between spaces. They find `data` under that name. `body` is HTML."""
    code = "\n".join([f"const MAP_COLOURS = {_json(_MAP_COLOURS)};", *map(asset, (*_VIEWER, *scripts.split()))])
    digest = b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return Template(asset("page.html")).substitute(
        policy=policy + "; connect-src 'self'" * live,
        title=text(title),
        style=asset("style.css"),
        body=body,
        data=_json(data).replace("<", r"\u003c"),
        blobs=blobs.html() if blobs else "",
        script=code,
    )


def text(users: str) -> str:
    return escape(plain(users))


def asset(name: str) -> str:
    return (files("lab.views.report") / "assets" / name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    """Raises ValueError for a number that a browser would refuse."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
