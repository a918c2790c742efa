"""Standings, and how sure they are."""
