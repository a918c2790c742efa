"""The cogame.factorio.v1 game: its rules, its server, and the matches that tournaments play on it."""
