"""Guesses, on the safe side, what a process reads when it cannot be observed: a shell, a binary, a C library."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tournament.inputs.record import Input
from tournament.inputs.state import current, files_below

CODE = {".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".lua", ".rb", ".pl", ".php", ".jl", ".r", ".jar", ".so", ".wasm"}
_LONGEST_SCRIPT = 2**18
_WORD = re.compile(r"(>\s*[\"']?)?([\w./~+-]+)")


def guess(roots: Iterable[Path], named: Iterable[Path]) -> Iterator[Input]:
    """Every file below `roots`, and those `named`. Only code is surely an input: the rest may be output."""
    files = set(named)
    for root in roots:
        yield Input("tree", str(root), current("tree", str(root)))
        files.update(files_below(root) or ())
    for file in files:
        value = current("file", str(file))
        yield Input("file" if file.suffix.casefold() in CODE else "nearby", str(file), value)


def named_files(text: str, cwd: Path) -> list[Path]:
    """The files that a command line names, and those that the scripts among them name, except after a `>`."""
    found: list[Path] = []
    pending = [(text, cwd)]
    while pending:
        text, beside = pending.pop()
        for word in dict.fromkeys(word for redirected, word in _WORD.findall(text) if not redirected):
            # A script may say "$(dirname "$0")/plan.txt", which leaves "/plan.txt".
            for place in (cwd / os.path.expanduser(word), beside / word.lstrip("/")):  # noqa: PTH111
                file = Path(os.path.normpath(place))
                if file not in found and os.path.isfile(file) and file.parts[1] not in ("proc", "sys"):  # noqa: PTH113
                    found.append(file)
                    pending.append((_script(file), file.parent))
    return found


def output_files(text: str, cwd: Path) -> list[Path]:
    """The files that it and its scripts redirect to, and name nowhere else."""
    named = named_files(text, cwd)
    words = _WORD.findall("\n".join([text, *map(_script, named)]))
    files = (Path(os.path.normpath(cwd / word)) for redirected, word in words if redirected)
    return [file for file in files if file not in named and file.is_relative_to(cwd)]


def program_file(command: str) -> list[Path]:
    """The program that a command line starts, if PATH has it."""
    found = shutil.which(command.partition(" ")[0]) if command and "/" not in command.partition(" ")[0] else None
    return [Path(found)] if found else []


def _script(file: Path) -> str:
    with suppress(OSError), file.open(encoding="utf-8", errors="replace") as script:
        text = script.read(_LONGEST_SCRIPT)
        if file.suffix != ".py" and (file.suffix in (".sh", ".bash") or text.startswith("#!")):
            return text
    return ""
