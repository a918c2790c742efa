"""The tools of each task.

Their arguments, replies and errors are those of factorio-play 0.3.0, character for character, because a model's score
depends on them. That includes its quirks, such as `"ok": true` for an action that the game rejected.
"""

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.tools.base import Tools
from lab.games.factory_sim.tools.belt import BeltTools
from lab.games.factory_sim.tools.line import LineTools

TOOLS: dict[str, type[Tools]] = {LINE: LineTools, BELT: BeltTools}
