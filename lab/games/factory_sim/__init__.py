"""The factory-sim tasks: a rollout played one tool call at a time, or by a `build(world)` program.

This module imports nothing from the `toolplay` extra. `game.FactorySim` is how tournaments play these tasks.
"""

from importlib import import_module
from importlib.util import find_spec

from tournament.errors import LabError, how_to_install

LINE, BELT = "construct_smelting_line", "belt_smelting"
TASKS = (LINE, BELT)
BASELINES = ("builder", "idle", "llm")
WORLD = "factory-sim"
PROVIDER = "openai"  # the default for model players
_WHEELS = "It has wheels for Python 3.11 to 3.13, but not on ARM Linux or Intel Macs."


def require(*others: str) -> None:
    """Raise LabError unless the simulator loads, and these other modules of the extra are installed."""
    if not all(map(find_spec, ("fsim", *others))):
        raise LabError(f"{LINE} and {BELT} need the toolplay extra. {how_to_install('toolplay')}")
    try:
        import_module("fsim")
    except ImportError as error:  # Where pip finds no wheel, it installs the package without its compiled part.
        raise LabError(f"factory-sim does not load ({error}). {_WHEELS}") from None
