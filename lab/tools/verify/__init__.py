"""Runs a replay's programs again, and says where the world answers differently."""
