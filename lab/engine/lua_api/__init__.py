"""Factorio's Lua API over the simulation: one class here for each of the game's, and `bridge` to show them to Lua."""
