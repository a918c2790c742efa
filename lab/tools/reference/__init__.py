"""A reference to FLE's tools and classes, the game's items, the tasks and the map. It loads neither FLE nor a world.

page = look_up("iron plate")   # LabError, with suggestions, if there is none
page.markdown()
search("fuel")                 # pages, best first
"""

from lab.tools.reference.index import look_up, search
from lab.tools.reference.page import Page

__all__ = ["Page", "look_up", "search"]
