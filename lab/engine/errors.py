"""The two ways in which a call into the engine fails."""


class GameError(Exception):
    """Factorio would refuse this too. It is an outcome of the game."""


class Unsimulated(Exception):
    """Factorio would do this and the engine cannot, so nothing after it can be trusted."""

    def __init__(self, feature: str) -> None:
        # No colon or quotation mark: FLE cuts messages at the one and misparses the other.
        super().__init__(f"The embedded engine does not simulate {feature}. That takes real Factorio.")
