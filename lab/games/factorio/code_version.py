"""The version of whatever decides a result. It is part of each match's id, so no run mixes two engines."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_LAB = Path(__file__).parents[2]
_DECISIVE = ("engine", "seat", "games/factorio", "policy", "process")
_CODE = (".py", ".lua", ".json")


@cache
def code_version() -> str:
    """The release, and a digest of the code itself, which also changes between releases."""
    digest = hashlib.sha256(version("factorio-learning-environment").encode())
    for file in sorted(file for part in _DECISIVE for file in (_LAB / part).rglob("*") if file.suffix in _CODE):
        digest.update(file.read_bytes())
    return f"{version('cogame-factorio-lab')}+{digest.hexdigest()[:12]}"
