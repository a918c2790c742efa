"""Writes the files of a new policy."""

import os
import re
import sys
from importlib.machinery import PathFinder
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple
from unicodedata import normalize

from lab.policy.sources import BASELINES
from tournament.errors import LabError

_NAME = re.compile(r"[^\W\d_][\w-]{0,49}")
_OUR_PACKAGES = ("lab", "players", "tournament")


class NewFiles(NamedTuple):
    policy: Path
    in_game: Path
    config: Path
    test: Path


def write_new_policy(target: Path) -> NewFiles:
    """`target` is a name, perhaps in a folder. Writes all four files or none, and never overwrites."""
    folder, name = target.parent, re.sub(r"(?i)\.py$", "", target.name)
    _check_name(name, folder)
    module = f"{normalize('NFKC', name).replace('-', '_')}_in_game"  # as an import statement reads it
    paths = NewFiles(
        folder / f"{name}.py", folder / f"{module}.py", folder / f"{name}.toml", folder / f"test_{name}.py"
    )
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise LabError(f"{taken[0]} already exists, so nothing was written. Choose another name.")
    words = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z][A-Za-z0-9]*", name))
    values = {"name": name, "module": module, "class_name": f"{words.removesuffix('Policy') or 'My'}Policy"}
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for kind, path in paths._asdict().items():
            template = files("lab.tools.authoring") / "templates" / f"{kind}{path.suffix}.txt"
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(Template(template.read_text(encoding="utf-8")).substitute(values))
    except OSError as error:
        for path in written:
            path.unlink()
        raise LabError(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from None
    return paths


def _check_name(name: str, folder: Path) -> None:
    if not (_NAME.fullmatch(name) and name.replace("-", "_").isidentifier()):
        rule = "Start with a letter, and use at most 50 letters, digits, _ and -, as in my_bot."
        raise LabError(f"{name!r} cannot name a policy. {rule}")
    if name.casefold() in BASELINES:
        raise LabError(f"{name} is the name of a baseline. Choose another, such as my_{name}.")
    elsewhere = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
    if name in (*sys.stdlib_module_names, *_OUR_PACKAGES) or PathFinder.find_spec(name, elsewhere):
        raise LabError(f"{name}.py would hide Python's module {name}. Choose another name, such as my_{name}.")
