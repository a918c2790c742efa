"""What earned a step's points and what held the factory back, worked out from scenes for every view."""

from lab.replay.analysis.bottlenecks import Bottleneck
from lab.replay.analysis.history import Analysis, SeatHistory
from lab.replay.analysis.items import ItemFlow

__all__ = ["Analysis", "Bottleneck", "ItemFlow", "SeatHistory"]
