"""The command gate: of all that a program process may send, only what FLE's agent tools send reaches the world.

Nothing passes as it came. A command is read into an action and plain values, and written again from those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

ELAPSED_TICKS_QUERY = "/sc rcon.print(global.elapsed_ticks or 0)"

_AGENT_ACTIONS = """
    can_place_entity connect_entities craft_item extract_item get_entities get_entity get_prototype_recipe
    get_research_progress get_resource_patch harvest_resource insert_item inspect_inventory launch_rocket move_to
    nearest nearest_buildable pickup_entity place_entity place_entity_next_to print rotate_entity score
    set_entity_recipe set_research sleep
"""
_HELPER_ACTIONS = "request_path get_path extend_collision_boxes clear_collision_boxes render_message"
_POLLS = "get_harvest_queue_length get_resource_name_at_position get_walking_queue_length"  # when `fast` is off

_LONGEST_COMMAND = 100_000
_LONGEST_CACHED = 300
_DEEPEST_TABLE = 16
_SHOWN_CHARACTERS = 80


@dataclass(frozen=True)
class _Form:
    """One way in which FLE calls an action: `start`, the action, `opening`, the arguments, `end`."""

    start: str
    actions: frozenset[str]
    opening: str
    separator: str
    end: str


_FORMS = (
    _Form(
        start="/silent-command a, b = pcall(global.actions.",
        actions=frozenset(f"{_AGENT_ACTIONS} {_HELPER_ACTIONS}".split()),
        opening=", ",
        separator=",",
        end="); rcon.print(dump({a=a, b=b}))",
    ),
    _Form(
        start="/silent-command rcon.print(global.actions.",
        actions=frozenset(_POLLS.split()),
        opening="(",
        separator=", ",
        end="))",
    ),
)

# slpp's way with Python values. It puts a backslash before a quotation mark and escapes nothing else,
# so every other backslash is part of the text. `inf` and `nan` are names that Lua reads as nil.
_TOKEN = re.compile(
    r"""[ \t\n]* (?:
        (?P<constant> -?(?:[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|inf) | nan | true | false | nil )
      | "(?P<text> (?:[^"]|(?<=\\)")* )" (?= [,}\]\n] | \Z )
      | (?P<mark> [{}\[,] | \]\ = )
    )""",
    re.VERBOSE,
)
# Most arguments are only numbers and names, which `_values` would write again exactly as they are.
_SIMPLE_VALUE = r'(?:-?[0-9]+(?:\.[0-9]+)?|"[a-z0-9-]*"|true|false|nil)'
_SIMPLE_VALUES = re.compile(f"{_SIMPLE_VALUE}(?:,{_SIMPLE_VALUE})*")
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")


class CommandRefused(Exception):
    """No agent tool sends this command. The message is for the program's author."""


@dataclass(frozen=True)
class Command:
    action: str | None  # None for a query
    text: str  # safe to send
    arguments: tuple[str, ...] = ()  # as Lua


def admit(text: str) -> Command:
    """The command to pass on. Raises `CommandRefused` unless one of FLE's agent tools could have sent it."""
    if text == ELAPSED_TICKS_QUERY:
        return Command(None, text)
    if len(text) > _LONGEST_COMMAND:
        raise CommandRefused(f"the lab refused a command of more than {_LONGEST_COMMAND:,} characters")
    return _read_cached(text) if len(text) <= _LONGEST_CACHED else _read(text)


def _read(text: str) -> Command:
    for form in _FORMS:
        if text.startswith(form.start) and text.endswith(form.end):
            action, opening, arguments = text[len(form.start) : -len(form.end)].partition(form.opening)
            if action not in form.actions:
                raise CommandRefused(
                    f"the lab refused the action {_shown(action)}, which none of FLE's agent tools uses"
                )
            try:
                simple = _SIMPLE_VALUES.fullmatch(arguments)
                values = tuple(arguments.split(",") if simple else _values(_tokens(arguments), depth=0))
            except ValueError:
                raise CommandRefused(f"the lab refused {action}: {_shown(arguments)} are not plain values") from None
            return Command(action, form.start + action + opening + form.separator.join(values) + form.end, values)
    raise CommandRefused(
        f"the lab refused the command {_shown(text)}: programs reach the game only through FLE's agent tools"
    )


_read_cached = lru_cache(maxsize=2048)(_read)  # A program that tours its machines sends the same commands each time.


def _tokens(arguments: str) -> Iterator[tuple[str, str]]:
    """Pairs of a kind (`value`, `end` or a punctuation mark) and, for a value, its Lua."""
    position = 0
    while position < len(arguments):
        token = _TOKEN.match(arguments, position)
        if token is None:
            raise ValueError
        position = token.end()
        if token.lastgroup == "mark":
            yield token["mark"], ""
        else:
            yield "value", token["constant"] or _lua_string(token["text"].replace('\\"', '"'))
    while True:
        yield "end", ""


def _values(tokens: Iterator[tuple[str, str]], depth: int) -> list[str]:
    """The Lua for each argument, or for each field of a table that has just been opened."""
    if depth > _DEEPEST_TABLE:
        raise ValueError
    values = []
    while True:
        kind, value = next(tokens)
        label = ""
        if kind == "[" and depth:
            (key_kind, key), (closing, _) = next(tokens), next(tokens)
            if (key_kind, closing) != ("value", "] ="):
                raise ValueError
            label = f"[{key}] = "
            kind, value = next(tokens)
        if kind == "{":
            value = "{" + ",".join(_values(tokens, depth + 1)) + "}"
        # For an object that it cannot encode slpp writes nothing. That stays so, and is the game's to complain of.
        if value:
            kind, _ = next(tokens)
        values.append(label + value)
        if kind == ("}" if depth else "end"):
            return values
        if kind != ",":
            raise ValueError


def _lua_string(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(_escaped, text) + '"'


def _escaped(character: re.Match[str]) -> str:
    if character[0] in '"\\':
        return "\\" + character[0]
    return "".join(f"\\{byte:03}" for byte in character[0].encode(errors="replace"))


def _shown(text: str) -> str:
    return ascii(text[:_SHOWN_CHARACTERS]) + ("..." if len(text) > _SHOWN_CHARACTERS else "")
