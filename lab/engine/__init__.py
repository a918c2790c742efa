"""The embedded engine: an imitation of a headless Factorio 1.1 server, as far as the league's game needs one."""

from lab.engine.compiled import load_build

__path__[:0] = load_build()  # before anything imports the simulation

from lab.engine.server import Engine  # noqa: E402

__all__ = ["Engine"]
