from tests.games.factorio.conftest import game, play, policy, write

__all__ = ["game", "play", "policy", "write"]
