"""Keeps tokens and keys out of what is stored, since a policy can print them or put them in a program."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote, quote_plus

import lab
from tournament.config.model import Player
from tournament.secrets import SHORTEST_SECRET, secrets_in, secrets_in_command

MASK = "[redacted]"

_PROTOTYPES = Path(lab.__file__).with_name("engine") / "prototypes.json"
_ASSIGNMENT = re.compile(r"""^\s*(?:export\s+)?(\w+)\s*=\s*(?:"(.*)"|'(.*)'|(\S+))""", re.MULTILINE)


def secrets_of(players: Iterable[Player]) -> list[str]:
    """The credentials that these players' processes can see."""
    found = [secret for name, value in os.environ.items() for secret in secrets_in(name, value)]
    for player in players:
        found += secrets_in_command(player.command or ())
        passed = [(name, os.environ.get(name, "")) for name in player.pass_env]
        for name, value in (*player.env.items(), *passed, *_dotenv_variables(player)):
            found += secrets_in(name, value, private=True)
    return [secret for secret in found if not _is_a_name_in_the_game(secret)]


def _dotenv_variables(player: Player) -> Iterator[tuple[str, str]]:
    for folder in {player.cwd, player.file.parent if player.file else player.cwd}:
        with suppress(OSError):
            for name, *values in _ASSIGNMENT.findall((folder / ".env").read_text("utf-8-sig", "replace")):
                yield name, "".join(values)


def _is_a_name_in_the_game(value: str) -> bool:
    """SECRET_WEAPON=BurnerMiningDrill hides nothing, and masking it would rewrite programs."""
    return bool(re.fullmatch(r"[A-Za-z_-]+\d?", value)) and _letters(value) in _names_in_the_game()


@cache
def _names_in_the_game() -> set[str]:
    return {_letters(name) for name in re.findall(r'"([\w-]+)"', _PROTOTYPES.read_text("utf-8"))}


def _letters(name: str) -> str:
    return re.sub("[_-]", "", name).casefold()


def _spellings(secret: str) -> set[str]:
    """As it is, and as repr, JSON, a shell or a URL writes it. Escapes nest: a printed repr goes into JSON."""
    raw = secret.encode(errors="replace")
    forms = {secret, quote(raw), quote(raw, safe=""), quote_plus(raw), repr(raw)[2:-1]}
    if "'" in secret:
        forms.add(shlex.quote(secret)[1:-1])
    for _ in range(2):
        for form in list(forms):
            # repr escapes a single quote only in text that also has a double one.
            forms |= {repr(form)[1:-1], repr(f'{form}"')[1:-2]}
            forms |= {json.dumps(form, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    return forms


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in set(secrets) if len(secret) >= SHORTEST_SECRET for form in _spellings(secret)}
        self._secrets = sorted(forms, key=len, reverse=True)  # longest first, in case one contains another
        self._encoded = [secret.encode(errors="replace") for secret in self._secrets]

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def finds_secret(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)

    def data(self, data: bytes) -> bytes:
        for secret in self._encoded:
            data = data.replace(secret, MASK.encode())
        return data

    def stream(self, data: bytes) -> tuple[bytes, bytes]:
        """Split into what is safe to store, and a last part to hold back since it may begin a secret."""
        data = self.data(data)
        longest = max(map(len, self._encoded), default=0)
        for start in range(max(len(data) - longest, 0), len(data)):
            if any(secret.startswith(data[start:]) for secret in self._encoded):
                return data[:start], data[start:]
        return data, b""
