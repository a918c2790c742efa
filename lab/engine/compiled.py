"""Finds the compiled form of the simulation, which `scripts/compilation` builds with mypyc from the same source.

A build lies in a folder named by a digest of its source, and never beside that source. So after any edit there is no
such folder, and the source is interpreted until it is built again. This module imports nothing of the lab's, because
the build uses it before the lab is installed.
"""

import hashlib
import sys
from collections.abc import Mapping
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

ENGINE = Path(__file__).parent
BUILDS = ENGINE / "__compiled__"
COMPILED = "geometry.py", "sim/**/*.py"
IMPORTED = "errors.py", "prototypes.py"  # interpreted, but the compiled code relies on their types
# Some processors can fuse a multiplication with an addition, which rounds differently from Python.
_EXACT_FLOATS = "-ffp-contract=off"
_DIRECT_CALLS = "-fvisibility=hidden", "-fno-plt"
C_FLAGS = "-O2", "-g0", _EXACT_FLOATS, *_DIRECT_CALLS
_LIBRARY = "lab_engine__mypyc"  # has the code of all the modules, whose own files only point to it


def read_sources(patterns: tuple[str, ...] = COMPILED + IMPORTED) -> dict[str, bytes]:
    files = sorted(file for pattern in patterns for file in ENGINE.glob(pattern) if file.stem.isidentifier())
    return {file.relative_to(ENGINE).as_posix(): file.read_bytes() for file in files}


def build_name(sources: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(repr((EXTENSION_SUFFIXES[0], C_FLAGS, list(sources))).encode())
    for source in sources.values():
        digest.update(hashlib.sha256(source).digest())
    return digest.hexdigest()[:16]


def load_build() -> list[str]:
    """Loads the build of the present source, if any. Returns the folders to search before `lab.engine`'s own."""
    build = BUILDS / build_name(read_sources())
    spec = spec_from_file_location(_LIBRARY, build / f"{_LIBRARY}{EXTENSION_SUFFIXES[0]}")
    assert spec and spec.loader
    try:
        library = module_from_spec(spec)
        spec.loader.exec_module(library)
    except ImportError:  # there is none, or this system cannot load it
        return []
    sys.modules[_LIBRARY] = library
    return [str(build / "lab/engine")]


def is_compiled() -> bool:
    """Whether this process runs the compiled form."""
    return _LIBRARY in sys.modules
