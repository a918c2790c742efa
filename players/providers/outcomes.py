"""What comes of asking a model."""

from typing import Literal, NamedTuple, TypedDict

Cause = Literal["timeout", "parse", "truncated", "refused", "http", "budget", "no_credentials"]
Ending = Literal["finished", "truncated", "refused"]


class Completion(NamedTuple):
    text: str
    ending: Ending


class Usage(TypedDict):
    calls: int
    input_tokens: int  # cached ones included
    cached_tokens: int
    output_tokens: int


def no_usage() -> Usage:
    return Usage(calls=0, input_tokens=0, cached_tokens=0, output_tokens=0)


class ModelFailure(Exception):
    """No usable reply came. It is `lasting` if asking again at the next step would end the same way."""

    def __init__(self, cause: Cause, detail: str, lasting: bool = False) -> None:
        super().__init__(detail)
        self.cause, self.detail, self.lasting = cause, detail, lasting
