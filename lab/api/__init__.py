"""The lab from Python. docs/reference/api.md describes it."""

from lab.api.lab import Lab
from lab.api.results import PlayedMatch, PlayedSeat, Run, open_run
from lab.api.world import World, WorldStep
from lab.tools.tuning.record import Trial, Tuning
from tournament.errors import HostFault, LabError
from tournament.play.comparison import Comparison
from tournament.records import Standing

__all__ = [
    "Comparison",
    "HostFault",
    "Lab",
    "LabError",
    "PlayedMatch",
    "PlayedSeat",
    "Run",
    "Standing",
    "Trial",
    "Tuning",
    "World",
    "WorldStep",
    "open_run",
]
