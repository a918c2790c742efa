"""The author's Python as a run keeps it: with each secret that is written in it masked."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lab.policy.redaction import MASK, Redactor, secrets_of
from lab.policy.sources import OUR_PLAYERS
from tournament.config.model import Player
from tournament.secrets import secrets_in

# NAME = "text", NAME: str = "text", "NAME": "text", environ["NAME"] = "text" and getenv("NAME", "text").
_NAMED_TEXT = re.compile(
    r"""(?=\b([\w-]++)(?:["']\]?\s*[:=]|\s*(?::\s*\w+\s*)?=|(?<=[A-Z])["'],)"""
    r"""\s*[rbu]?(["'])(?:Bearer |Basic )?([^\s"']+)\2)"""
)


def python_source(player: Player, files: Iterable[Path]) -> dict[Path, bytes]:
    """Of the Python among `files`. The lab's own players count only for a policy that is kept among them."""
    own = player.file.is_relative_to(OUR_PLAYERS) if player.file else player.module and player.cwd == OUR_PLAYERS.parent
    texts = {}
    for file in files:
        if (file.suffix == ".py" or file == player.file) and (own or not file.is_relative_to(OUR_PLAYERS)):
            with suppress(OSError):
                texts[file] = file.read_bytes()
    written = (secret for text in texts.values() for secret in secrets_written_in(text))
    redactor = Redactor([*secrets_of([player]), *written] if texts else [])
    return {file: redactor.data(text) for file, text in texts.items()}


def secrets_written_in(source: bytes) -> list[str]:
    """Text under a name such as API_KEY, a key that a provider issued, or a URL's password."""
    text = source.decode(errors="replace")
    named = [secret for name, _, value in _NAMED_TEXT.findall(text) for secret in secrets_in(name, value)]
    unnamed = [secret for word in set(re.findall(r"""[^\s"']{12,}""", text)) for secret in secrets_in("", word)]
    return [secret for secret in (*named, *unnamed) if not re.fullmatch(r"[A-Z]+(_[A-Z]+)+|.*\{.*\}.*", secret)]


def with_secrets_of(today: bytes, masked: bytes) -> bytes:
    """Fill each mask with what today's file has between the same words on a line."""
    lines = masked.splitlines(keepends=True)
    for number, line in enumerate(lines):
        if MASK.encode() in line:
            pattern = rb"\S+?".join(map(re.escape, line.strip().split(MASK.encode())))
            if found := re.search(rb"^\s*(" + pattern + rb")\s*$", today, re.MULTILINE):
                lines[number] = line.replace(line.strip(), found[1])
    return b"".join(lines)
