"""Reads a model's reply: one JSON object, perhaps with prose around it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from players.client import MAX_CODE_CHARS, Json

SAY_LENGTH, NOTE_LENGTH = 120, 240  # in code points
MOST_OBJECTS = 200  # tried in one reply, so that a reply of nothing but braces is read quickly

_OBJECT_START = re.compile(r'\{\s*"')
_FENCED = re.compile(r"\s*```\w*\n(.*)```\s*", re.DOTALL)
_PYTHON_BLOCK = re.compile(r"```(?:py|python)?[ \t\r]*\n(.*?)```", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)  # models often leave the line breaks in their code unescaped


class UnusableReply(Exception):
    """The message tells the model what was wrong."""


@dataclass(frozen=True)
class Reply:
    code: str
    say: str
    note: str


def read_reply(text: str) -> Reply:
    # Local reasoning models draft replies between these tags. The second is missing if the reply was cut off.
    answer = text.rpartition("</think>")[2]
    found = _find_object("" if answer.lstrip().startswith("<think>") else answer)
    code = found.get("code")
    if not isinstance(code, str) or not code.strip():
        raise UnusableReply('The JSON object has no program: "code" must be one string of Python.')
    if fenced := _FENCED.fullmatch(code):
        code = fenced[1]
    _check_code(code)
    return Reply(code, _line(found.get("say"), SAY_LENGTH), _line(found.get("note"), NOTE_LENGTH))


def extract_program(text: str) -> str | None:
    """For a policy that asks for plain Python: the longest fenced block, or the whole text if it has no fence."""
    if not isinstance(text, str):
        return None
    candidates = _PYTHON_BLOCK.findall(text) if "```" in text else [text]
    program = max(candidates, key=len, default="").strip("\n")
    return program if program.strip() else None


def _find_object(text: str) -> Json:
    """The first object with a program, or else the first of any kind."""
    objects: list[Json] = []
    for start in islice(_OBJECT_START.finditer(text), MOST_OBJECTS):
        with suppress(ValueError, RecursionError):
            objects.append(_DECODER.raw_decode(text, start.start())[0])
    if not objects:
        raise UnusableReply("The reply has no complete JSON object.")
    return next((each for each in objects if "code" in each), objects[0])


def _check_code(code: str) -> None:
    if len(code) > MAX_CODE_CHARS:
        raise UnusableReply(f"The program has {len(code):,} characters, and the limit is {MAX_CODE_CHARS:,}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError as error:
        line = (error.text or "").strip()[:200]
        raise UnusableReply(f"The program has a syntax error on line {error.lineno} ({error.msg}): {line}") from None
    except (ValueError, RecursionError, MemoryError):
        raise UnusableReply("The program is not text that Python can read.") from None


def _line(value: object, length: int) -> str:
    return " ".join(value.split())[:length] if isinstance(value, str) else ""
