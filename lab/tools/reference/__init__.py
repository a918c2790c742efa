"""A reference to FLE and the game."""
