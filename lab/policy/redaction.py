"""Keeps tokens and keys out of what is stored, since a policy can print them or put them in a program."""

import os
import re
from collections.abc import Iterable, Mapping

from tournament.config.model import Player

MASK = "[redacted]"
# Anything shorter is no secret, and masking it would damage ordinary text.
SHORTEST_SECRET = 12

_CREDENTIAL_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


def credentials(environment: Mapping[str, str]) -> list[str]:
    return [value for name, value in environment.items() if _CREDENTIAL_NAME.search(name)]


def secrets_of(players: Iterable[Player]) -> list[str]:
    """The credentials that these players' processes can see."""
    return [key for variables in (os.environ, *(player.env for player in players)) for key in credentials(variables)]


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        # Longest first, in case one contains another.
        self._secrets = sorted({s for s in secrets if len(s) >= SHORTEST_SECRET}, key=len, reverse=True)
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
