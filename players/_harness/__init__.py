"""The parts behind `players.client`. Policies import that module, not these."""
