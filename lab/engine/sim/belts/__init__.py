"""Belts: `entities` says which lane feeds which, `network` strings lanes into lines, and `line` moves the items."""
