"""The parts of match ids and policy versions: a short digest, and a name made safe for a file."""

import hashlib
import json
import re


def digest(value: object) -> str:
    """Stored runs resume by these, so the recipe is part of the run folder's format."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def slug(text: str) -> str:
    """A short part of a file name that is safe on any file system."""
    return "_".join(re.findall(r"[a-z0-9]+", text.lower()))[:32] or "_"
