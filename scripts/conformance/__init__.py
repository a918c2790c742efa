"""Runs FLE's own tests, which were written against real Factorio, on the embedded engine."""
