"""The embedded engine: an imitation of a headless Factorio 1.1 server, enough for unmodified FLE 0.3.0."""

from lab.engine.server import Engine

__all__ = ["Engine"]
