"""Playing a config: which matches it asks for, where they are played, and the runners that play them."""
