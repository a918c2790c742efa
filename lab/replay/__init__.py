"""Replays: their format, and what can be worked out from one."""
