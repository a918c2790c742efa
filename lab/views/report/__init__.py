"""Pages for a browser: the report of a run, a replay, and a game as it is played. One viewer shows them all."""
