"""The trusted process of a seat. It has the world and the clock, and alone reads score and observation."""

from lab.compiled import built_folders

__path__[:0] = built_folders(__name__)
