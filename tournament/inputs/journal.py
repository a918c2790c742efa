"""Observes one process and its children, and turns the journal that they write into inputs."""

import ast
import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tournament.config.model import Player
from tournament.inputs.record import UNKNOWN, Input, Inputs, Kind
from tournament.inputs.startup import sitecustomize
from tournament.inputs.state import current, is_incidental
from tournament.inputs.unobserved import guess, named_files, output_files, program_file

# The connection's own libraries. They decide no move, and differ between a cluster's machines.
_TRANSPORT = {
    *("aiohttp", "aiohappyeyeballs", "aiosignal", "attr", "attrs", "frozenlist", "idna", "multidict", "propcache"),
    *("yarl", "typing_extensions", "brotli", "_brotli", "backports", "zstandard", "aiodns", "pycares"),
}
# Compiled code that opens files only through Python, or not at all.
_OPENS_NO_FILES = _TRANSPORT | {
    *("numpy", "scipy", "pydantic_core", "msgspec", "orjson", "ujson", "jiter", "yaml", "regex", "rpds", "markupsafe"),
    *("charset_normalizer", "websockets", "uvloop", "tomli"),
}

Entries = Mapping[str, list[tuple[str, str]]]  # each event's names and values


class Journal:
    def __init__(self, process: Player, path: Path, given: Collection[str]) -> None:
        """`given` are the variables that the lab sets for it."""
        self._process, self._path, self._given = process, path, given
        self._command = " ".join(process.command or ())
        self._is_python = not process.command or bool(re.match(r"python|pypy", Path(process.command[0]).name))
        self._guessed = [] if self._is_python else self._guess([self._command])
        path.touch()
        self._began = path.stat().st_ctime_ns

    def variables(self) -> dict[str, str]:
        """What the process needs in its environment to be observed."""
        theirs = self._process.env.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        folders = [str(Path(sitecustomize.__file__).parent), *filter(None, [theirs])]
        return {"PYTHONPATH": os.pathsep.join(folders), sitecustomize.JOURNAL: str(self._path)}

    def inputs(self, ignored: Collection[Path]) -> Inputs:
        """Call it once the process has ended. `ignored` files and folders are accounted for elsewhere."""
        entries = self._entries()
        written = {path for path, _ in entries["write"]}
        written |= {path for path, value in entries["update"] if value != current("file", path)}
        read = {*self._observed(entries)}
        programs = [command for command, _ in entries["program"]]
        native = {name for name, _ in entries["native"] if not name.endswith("__mypyc")} - _OPENS_NO_FILES
        if programs or native or not (self._is_python and entries["python"]):
            read |= self._unobserved([self._command, *programs, *native], read, written)
        prefixes = tuple(f"{path}/" for path in ignored)
        return Inputs(
            tuple(sorted(each for each in read if not f"{each.name}/".startswith(prefixes))),
            tuple(sorted(path for path in written if not f"{path}/".startswith(prefixes))),
        )

    def _entries(self) -> Entries:
        entries = defaultdict(list)
        for line in self._path.read_text("ascii", "replace").splitlines():
            with suppress(SyntaxError, ValueError):  # the process was killed as it wrote
                event, name, value = ast.literal_eval(line)
                entries[event].append((name, value))
        return entries

    def _observed(self, entries: Entries) -> Iterator[Input]:
        kinds: dict[str, Kind] = {"file": "file", "update": "file", "exists": "exists", "folder": "folder"}
        for event, kind in kinds.items():
            yield from (Input(kind, path, value) for path, value in entries[event] if not _is_pythons(path))
        for path, _ in entries["package"]:
            site, module = os.path.split(path)
            if module not in _TRANSPORT and not module.startswith("_"):
                name = module if site in sys.path else path
                yield Input("package", name, current("package", name))
        for name, _ in entries["variable"]:
            if name not in self._given and not is_incidental(name):
                yield Input("variable", name, current("variable", name))
        if entries["environment"]:
            yield Input("environment", "", current("environment", ""))

    def _unobserved(self, commands: list[str], observed: set[Input], written: set[str]) -> set[Input]:
        """Adds to `written` the files that a shell redirects to, and those that appeared while a command ran."""
        written |= {str(file) for file in output_files(" ".join(commands), self._process.cwd)}
        known = written | {each.name for each in observed if each.kind == "file"}
        before = {each.name: each for each in self._guessed if each.kind != "tree"}
        guessed = {Input("environment", "", current("environment", ""))}
        for each in self._guess(commands):
            earlier = before.get(each.name)
            if each.kind == "tree":
                guessed.add(each)
            elif each.name in known:
                continue
            elif earlier == each or not (earlier or self._changed_meanwhile(each.name)):
                guessed.add(each)
            elif earlier and each.kind == "file":
                guessed |= {each, earlier}  # code, and so an edit
            elif before and not earlier:
                guessed.add(each)
                written.add(each.name)
            else:  # an edit, or its own output: nobody can tell
                guessed.add(Input("nearby", each.name, UNKNOWN))
        return guessed

    def _guess(self, commands: list[str]) -> list[Input]:
        cwd, file = self._process.cwd, self._process.file
        text = " ".join([*commands, *self._process.env.values()])
        named = [*named_files(text, cwd), *(file for command in commands for file in program_file(command))]
        code = [file] if file else [path for path in named[:2] if not os.access(path, os.X_OK)]
        roots = {cwd, *(path.parent for path in code if not path.is_relative_to(cwd))}
        return list(guess(roots, (path for path in named if not _is_pythons(str(path)))))

    def _changed_meanwhile(self, path: str) -> bool:
        with suppress(OSError):
            return Path(path).stat().st_ctime_ns > self._began
        return True


def _is_pythons(path: str) -> bool:
    """The interpreter's and the system's own files, which every process reads some of."""
    homes = {f"{prefix}/{part}" for prefix in (sys.prefix, sys.base_prefix) for part in ("lib/python", "bin/python")}
    system = ("/etc/", "/usr/lib/", "/usr/share/", "/usr/bin/", "/bin/", "/System/", "/private/etc/")
    return path.startswith((*homes, *system)) or path.endswith("-packages") or "/__pycache__" in path
