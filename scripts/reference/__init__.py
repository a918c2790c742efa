"""Writes what the reference and the stubs know of FLE: `python -m scripts.reference [FOLDER]`."""
