"""Loads modules of the lab's own `players` package by path: in an author's folder that name may be theirs."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

_NAME = "lab._players"


def load(module: str) -> ModuleType:
    if _NAME not in sys.modules:
        spec = importlib.util.spec_from_file_location(_NAME, Path(__file__).parents[2] / "players/__init__.py")
        assert spec
        sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_NAME}.{module}")
