"""A fast reader for the tables that FLE's Lua `dump` prints.

FLE relies on what slpp makes of bad input (an unquoted `iron-plate`, an error's text), so this reads only the
well-formed subset on which both agree, and leaves all else to slpp. It cuts a reply wherever a table ends. Most of
those pieces recur, from entity to entity and from step to step, and are read once.
"""

import re
from functools import lru_cache
from typing import Any

from slpp import SLPP

Table = dict[Any, Any]

_END_OF_TABLE = "} ,"
_FIELD = re.compile(
    r"""
    \[ (?: ("[^"\\]*") | ([1-9][0-9]*) ) \] \ =\   # slpp makes a list of a table with a key 0
    (?: (\{\ )
      | (-?(?:0|[1-9][0-9]*)),
      | (-?[0-9]+(?:\.[0-9]+(?:e[+-][0-9]+)?|e[+-][0-9]+)),
      | ("[^"\\]*"|'[^'\\]*'),
      | (true|false|nil|(?!true|false|nil)[A-Za-z_][A-Za-z0-9_]*),
    )
    | (.+)
    """,
    re.VERBOSE | re.DOTALL,
)
# Unquoted text, as in a full belt's warning. It has no quotes or brackets, so slpp can read its table alone.
_BARE_WORDS = re.compile(r"\[1\] = [A-Za-z][A-Za-z ]*,")
_CONSTANTS = {"true": True, "false": False, "nil": None}
_slpp = SLPP()


class _NotWellFormed(Exception):
    pass


def decode(text: object) -> Any:
    """What `slpp.decode` returns or raises."""
    table = decode_well_formed(text) if isinstance(text, str) else None
    return _slpp.decode(text) if table is None else table


def decode_well_formed(text: str) -> Table | None:
    """The table, or None unless the text is exactly as `dump` prints plain data."""
    # As the one field of another, the outermost table opens and ends like the rest.
    *pieces, rest = f"[1] = {text.rstrip(' ')} ,".split(_END_OF_TABLE)
    if rest or not text.startswith("{ "):
        return None
    outside: Table = {}
    parents: list[Table] = []
    table = outside
    try:
        for piece in pieces:
            if outside and not parents:  # the outermost table has ended
                return None
            openings, last_fields = _read(piece)
            for fields, key in openings:
                table |= fields
                parents.append(table)
                table[key] = table = {}
            table |= last_fields
            table = parents.pop()
    except _NotWellFormed:
        return None
    return None if parents else outside[1]


@lru_cache(maxsize=1 << 14)
def _read(piece: str) -> tuple[list[tuple[Table, str | int]], Table]:
    """For each table that the piece opens, the fields before it and its key; then the fields after the last."""
    openings: list[tuple[Table, str | int]] = []
    fields: Table = {}
    for name, index, opening, integer, real, string, word, unread in _FIELD.findall(piece):
        if unread:
            if not (openings and not fields and _BARE_WORDS.fullmatch(unread)):
                raise _NotWellFormed
            fields = _slpp.decode(f"{{ {unread}}}")
            break
        key = name[1:-1] if name else int(index)
        if opening:
            openings.append((fields, key))
            fields = {}
        elif integer:
            fields[key] = int(integer)
        elif real:
            fields[key] = float(real)
        else:
            fields[key] = string[1:-1] if string else _CONSTANTS.get(word, word)
    return openings, fields
