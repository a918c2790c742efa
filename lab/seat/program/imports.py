"""Notices when a program imports a module that could keep state of the program's making."""

import builtins
import sys
from typing import Any

from lab.seat.patches.required.compiling import STATEMENT_RUNNERS

# A call of one of these leaves nothing behind that a program could see, but for `random`'s state, which is copied.
KNOWN_MODULES = (
    *("__future__", "base64", "bisect", "builtins", "cmath", "collections", "collections.abc", "contextlib", "copy"),
    *("dataclasses", "functools", "graphlib", "heapq", "itertools", "json", "math", "operator", "pprint", "random"),
    *("re", "reprlib", "statistics", "string", "textwrap", "time", "traceback", "types", "typing", "zlib"),
    *("fle.env", "fle.env.entities", "fle.env.game_types"),
)


class ImportWatch:
    def __init__(self) -> None:
        self.unknown = ""  # the latest such module
        self._import, builtins.__import__ = builtins.__import__, self._noting_import

    def _noting_import(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        if name not in KNOWN_MODULES:
            caller = sys._getframe(1)
            library = sys.modules.get(caller.f_globals.get("__name__", ""))
            is_loaded_by_path = "__cached__" in caller.f_globals  # as FLE's tools are
            is_library = is_loaded_by_path or getattr(library, "__dict__", None) is caller.f_globals
            if caller.f_code in STATEMENT_RUNNERS or not is_library:
                self.unknown = name
        return self._import(name, *arguments, **keywords)
