"""Finds the compiled form of the lab's busiest modules, which `scripts/compilation` builds with mypyc.

A build lies in a folder named by a digest of its source, and never beside that source. So after any edit there is no
such folder, and the source is interpreted until it is built again. This module imports nothing of the lab's, because
the build uses it before the lab is installed.
"""

import hashlib
import sys
from collections.abc import Mapping
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

LAB = Path(__file__).parent
BUILDS = LAB / "__compiled__"
# The package round each of these calls `built_folders`.
COMPILED = (
    *("engine/geometry.py", "engine/sim/**/*.py"),
    *("seat/patches/fast/decoder.py", "seat/patches/fast/direct/*.py", "seat/patches/fast/listing/*.py"),
    *(f"seat/host/{name}.py" for name in ("belt_loads", "embedded_machines", "entity_reader", "shown_entities")),
)
# Interpreted, but the compiled code relies on their types.
IMPORTED = "engine/errors.py", "engine/prototypes.py", "seat/clock.py", "seat/directions.py"
# Some processors can fuse a multiplication with an addition, which rounds differently from Python.
_EXACT_FLOATS = "-ffp-contract=off"
_DIRECT_CALLS = "-fvisibility=hidden", "-fno-plt"
C_FLAGS = "-O2", "-g0", _EXACT_FLOATS, *_DIRECT_CALLS
_LIBRARY = "lab__mypyc"  # has the code of all the modules, whose own files only point to it


def read_sources(patterns: tuple[str, ...] = COMPILED + IMPORTED) -> dict[str, bytes]:
    files = sorted(file for pattern in patterns for file in LAB.glob(pattern) if file.stem.isidentifier())
    return {file.relative_to(LAB).as_posix(): file.read_bytes() for file in files}


def build_name(sources: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(repr((EXTENSION_SUFFIXES[0], C_FLAGS, list(sources))).encode())
    for source in sources.values():
        digest.update(hashlib.sha256(source).digest())
    return digest.hexdigest()[:16]


def built_folders(package: str) -> list[str]:
    """The folders to search for the package's modules before its own."""
    build = _load_build()
    return [str(build.joinpath(*package.split(".")))] if build else []


def is_compiled() -> bool:
    """Whether this process runs the compiled form."""
    return _load_build() is not None


@cache
def _load_build() -> Path | None:
    """Loads the build of the present source, if there is one."""
    build = BUILDS / build_name(read_sources())
    spec = spec_from_file_location(_LIBRARY, build / f"{_LIBRARY}{EXTENSION_SUFFIXES[0]}")
    assert spec and spec.loader
    try:
        library = module_from_spec(spec)
        spec.loader.exec_module(library)
    except ImportError:  # there is none, or this system cannot load it
        return None
    sys.modules[_LIBRARY] = library
    return build
