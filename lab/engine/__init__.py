"""The embedded engine: an imitation of a headless Factorio 1.1 server, as far as the league's game needs one."""

from lab.compiled import built_folders

__path__[:0] = built_folders(__name__)  # before anything imports the simulation

from lab.engine.server import Engine  # noqa: E402

__all__ = ["Engine"]
