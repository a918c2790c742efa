"""FLE says that an inserter or an offshore pump faces the other way than the game does."""

from lab.engine.geometry import turned


def converted_direction(entity_type: str, direction: int) -> int:
    """The game's direction as FLE's, or FLE's as the game's."""
    return turned(direction, 2) if entity_type in ("inserter", "offshore-pump") else direction
