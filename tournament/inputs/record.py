"""The inputs of a process, as a match reports them and the run folder stores them."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "file",  # it was opened, or tried
    "exists",  # it was looked for
    "folder",  # it was listed
    "package",  # it was imported, and is installed
    "variable",
    "environment",  # all variables were copied, or may have been read
    "nearby",  # a file that a process which cannot be observed may have read
    "tree",  # the names of all files below a folder, for such a process
]
PATH_KINDS = ("file", "exists", "folder", "nearby", "tree")

GAME = ""  # stands for a hosted game's own process, where players go by their names
UNKNOWN = "unknown"  # a value that nothing equals, so the matches are played again


class Input(Struct, frozen=True, order=True, array_like=True):
    kind: Kind
    name: str  # an absolute path, or the name of a package or a variable
    value: str  # a digest, a size or a folder's names; never content


class Inputs(Struct, frozen=True):
    read: tuple[Input, ...] = ()
    written: tuple[str, ...] = ()  # paths that the process changed itself

    def files(self) -> list[Path]:
        """The files that it read, or found when it looked for them."""
        paths = (Path(each.name) for each in self.read if each.kind in ("file", "exists"))
        return [path for path in dict.fromkeys(paths) if path.is_file()]
