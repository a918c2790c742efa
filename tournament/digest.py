"""The short digest behind match ids and policy versions."""

import hashlib
import json


def digest(value: object) -> str:
    """Stored runs resume by these, so the recipe is part of the run folder's format."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
