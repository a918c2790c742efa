"""The inputs that watching cannot see, taken on the safe side.

What runs outside Python may read anything, so the policy's whole folder counts. Python does not report a test for a
file, so where the policy's code may make one, the names in that folder count.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from lab.policy.sources import OUR_PLAYERS, python_policy
from lab.policy.syntax import imported_packages, nodes_of, strings_in
from lab.versions.folders import files_below
from lab.versions.inputs import UNKNOWN, Input, Inputs, Kind, current, variables_of
from lab.versions.policy_code import CODE, policy_files
from tournament.config.model import Player

_TESTS_FOR_A_FILE = re.compile(
    r"l?exists|is_?(file|dir|link|symlink|zipfile)|access|[ir]?glob|which|loadtxt|genfromtxt"
)
_MEASURES_A_FILE = re.compile(r"l?stat|get(size|[acm]time)")
# Of installed packages. The lab's own `players` is one, unless the lab runs from a checkout.
_TESTS_FOR_NO_FILE = {"players", "anthropic", "openai", "numpy", "scipy", "pydantic", "msgspec", "yaml"}


def with_unseen(seen: Inputs, process: Player, since_ns: int = 2**63) -> Inputs:
    """A file that has changed since that time, and not by the process's own hand as far as was seen, is UNKNOWN."""
    if process.baseline or process.prompt or process.image:
        return seen
    sources = own_python(process, seen)
    names, packages = ({name for file in sources for name in _names_in(file.read_bytes())[n]} for n in (0, 1))
    installed = {Path(each.name).name for each in seen.read if each.kind == "package"}
    whole = not seen.watched or any(map(_MEASURES_A_FILE.fullmatch, names))
    found = [Input("file", str(file), current("file", str(file))) for file in process.data]
    if whole or any(map(_TESTS_FOR_A_FILE.fullmatch, names)) or (packages & installed) - _TESTS_FOR_NO_FILE:
        folders = folders_of(process)
        within = [file for file in sources if any(map(file.is_relative_to, folders))]
        for path in spelled_paths(within, process):
            # Only a real folder shows that the string is a path, and not a key that begins with a slash.
            if len(path.parts) > 2 and os.path.isdir(path.parent) and not any(map(path.is_relative_to, folders)):  # noqa: PTH112
                found += [] if os.path.isdir(path) else [_input("nearby" if whole else "exists", path)]  # noqa: PTH112
        for folder in folders:
            files = [file for file in files_below(folder) or () if str(file) not in seen.written and file.is_file()]
            changed = {file for file in files if _changed(file, since_ns)}
            is_new = not whole and any(_changed(file.parent, since_ns) for file in changed)
            found.append(Input("tree", str(folder), UNKNOWN) if is_new else _input("tree", folder))
            for file in files if whole else ():
                if is_code := file.suffix.casefold() in CODE:  # which is surely no output, so a change is an edit
                    found.append(_input("file", file))
                if file in changed or not is_code:
                    found.append(Input("nearby", str(file), UNKNOWN) if file in changed else _input("nearby", file))
    if not seen.watched:
        found.append(Input("environment", "", current("environment", "", variables_of(process))))
    opened = {each.name for each in seen.read if each.kind == "file"}
    unseen = (each for each in found if each.name not in opened)
    return Inputs(tuple(sorted({*seen.read, *unseen})), seen.written)


def own_python(process: Player, seen: Inputs) -> list[Path]:
    files = dict.fromkeys([*policy_files(process), *seen.opened()])
    return [
        file
        for file in files
        if (file.suffix == ".py" or file == process.file) and not file.is_relative_to(OUR_PLAYERS)
    ]


def folders_of(process: Player) -> list[Path]:
    """Its working folder, and each other that its code is started or imported from."""
    policy = python_policy(process)
    scripts = (file.parent for file in policy_files(process) if not os.access(file, os.X_OK) or file.suffix)
    folders = {Path(os.path.normpath(each)) for each in (process.cwd, *(policy.roots if policy else scripts))}
    folders = {each for each in folders if each == process.cwd or not each.is_relative_to(OUR_PLAYERS)}
    return sorted(each for each in folders if folders.isdisjoint(each.parents))


def spelled_paths(sources: Iterable[Path], process: Player, absolute: bool = True) -> Iterator[Path]:
    """Where each string in these files, or in its command, would lead if it were a path."""
    texts = [(process.cwd, word.rpartition("=")[2]) for word in (*(process.command or ())[1:], *process.env.values())]
    for source in sources:
        texts += [(start, text) for text in _names_in(source.read_bytes())[2] for start in (process.cwd, source.parent)]
    for start, text in dict.fromkeys(texts):
        if re.fullmatch(r"[^\0\n]{1,255}", text) and not text.startswith(
            ("/proc/", "/sys/", "/dev/") if absolute else ("/", "~")
        ):
            yield Path(os.path.normpath(start / os.path.expanduser(text)))  # noqa: PTH111 (raises on ~nobody)


def _input(kind: Kind, path: Path) -> Input:
    return Input(kind, str(path), current(kind, str(path)))


def _changed(path: Path, since_ns: int) -> bool:
    try:
        return path.stat().st_ctime_ns > since_ns
    except OSError:
        return True


@lru_cache(maxsize=512)
def _names_in(source: bytes) -> tuple[set[str], set[str], list[str]]:
    """The attributes and functions that it takes from elsewhere, the packages that it imports, and its strings."""
    nodes = nodes_of(source)
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    names |= {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    return names, imported_packages(nodes), strings_in(nodes)
