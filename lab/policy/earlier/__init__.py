"""Plays a policy as it was at a commit or in a run, from a copy of its project in the cache."""
