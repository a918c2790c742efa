"""Replays: their schema, writer and reader, how their worlds are drawn, and what can be worked out from them."""
