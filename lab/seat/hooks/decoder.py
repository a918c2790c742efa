"""A fast reader for the tables that FLE's Lua `dump` prints.

FLE relies on what slpp makes of bad input (an unquoted `iron-plate`, an error's text), so this reads
only the well-formed subset on which both agree, and leaves all else to slpp.
"""

import re
from typing import Any

from slpp import SLPP

_TOKEN = re.compile(
    r"""
    \[ (?: ("[^"\\]*") | ([1-9][0-9]*) ) \] \ =\   # slpp makes a list of a table with a key 0
    (?: (\{\ )
      | (-?(?:0|[1-9][0-9]*)),
      | (-?[0-9]+(?:\.[0-9]+(?:e[+-][0-9]+)?|e[+-][0-9]+)),
      | ("[^"\\]*"|'[^'\\]*'),
      | (true|false|nil|(?!true|false|nil)[A-Za-z_][A-Za-z0-9_]*),
    )
    | (\}\ +,)
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_CONSTANTS = {"true": True, "false": False, "nil": None}
_slpp = SLPP()


def decode(text: str) -> Any:
    """What `slpp.decode` returns or raises."""
    table = decode_well_formed(text) if isinstance(text, str) else None
    return _slpp.decode(text) if table is None else table


def decode_well_formed(text: str) -> dict[Any, Any] | None:
    """The table, or None unless the text is exactly as `dump` prints plain data."""
    if not text.startswith("{ "):
        return None
    root: dict[Any, Any] = {}
    table = root
    parents: list[dict[Any, Any]] = []
    # The comma lets the outermost table close like any other.
    tokens = iter(_TOKEN.findall(text.rstrip(" ") + " ,", 2))
    for name, index, opening, integer, real, string, word, closing in tokens:
        key: str | int
        if name:
            key = name[1:-1]
        elif index:
            key = int(index)
        elif not closing:
            return None
        elif parents:
            table = parents.pop()
            continue
        else:
            return root if next(tokens, None) is None else None
        if integer:
            table[key] = int(integer)
        elif opening:
            parents.append(table)
            table[key] = table = {}
        elif real:
            table[key] = float(real)
        elif string:
            table[key] = string[1:-1]
        else:
            table[key] = _CONSTANTS.get(word, word)
    return None
