"""FLE's names, for code that `as_program` sends to the game. Editors and type checkers read `fle_api.pyi`.

from players.fle_api import Resource, move_to, nearest

def go_to_iron() -> None:
    move_to(nearest(Resource.IronOre))
"""

import importlib

from players._harness.fle_names import FROM_LIBRARY, TOOLS, VALUES
from players._harness.placeholders import Placeholder, ToolPlaceholder

_names = {
    **{name: ToolPlaceholder(name) for name in TOOLS},
    **{name: Placeholder(name) for name in VALUES},
    **{name: getattr(importlib.import_module(module), name) for name, module in FROM_LIBRARY.items()},
}
globals().update(_names)
__all__ = list(_names)
