"""What an input is on this machine now."""

import os
import re
import sys
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from tournament.digest import digest, stamp_of
from tournament.inputs.record import UNKNOWN, Input, Kind
from tournament.inputs.startup.sitecustomize import ABSENT, content, is_hidden_or_backup, listing, presence
from tournament.secrets import names_a_credential

MAX_TREE_FILES = 5_000

# These tell one terminal, login or CI job from the next, or are the lab's own.
_INCIDENTAL_VARIABLE = re.compile(
    r"_|(OLD)?PWD|SHLVL|COLUMNS|LINES|TMPDIR|DISPLAY|WINDOWID|STY|SECURITYSESSIONID|INVOCATION_ID|JOURNAL_STREAM"
    r"|(TERM|COLORTERM|TMUX|ITERM|KITTY|WEZTERM|ALACRITTY|KONSOLE|GNOME|VSCODE|WT_|SSH_|XDG_SESSION|DBUS_|GPG_).*"
    r"|(GITHUB|RUNNER|CI|PYTEST|LAB|DASK|COWORLD|COGAMES?)_.*"
)
_NEVER_INPUTS = (".log", ".md", ".pyc")


def current(kind: Kind, name: str) -> str:
    match kind:
        case "file" | "nearby":
            return _content(name, stamp_of(name))
        case "exists":
            return presence(name)
        case "folder":
            return listing(name)
        case "tree":
            files = files_below(Path(name))
            return UNKNOWN if files is None else "\n".join(os.path.relpath(file, name) for file in files)
        case "package":
            return _package(name)
        case "variable":
            return _variable(name)
        case "environment":
            return digest({name: _variable(name) for name in os.environ if not is_incidental(name)})


def agree(seen: Input, value: str, written: Collection[str]) -> bool:
    """Whether `value` is the one that was seen. Names that the process itself added to a folder do not count."""
    if UNKNOWN in (seen.value, value):
        return False
    if seen.value == value or seen.kind not in ("folder", "tree"):
        return seen.value == value
    separator = "/" if seen.kind == "folder" else "\n"
    different = set(seen.value.split(separator)) ^ set(value.split(separator))
    return all(str(Path(seen.name, name)) in written for name in different - {""})


def is_incidental(variable: str) -> bool:
    return bool(_INCIDENTAL_VARIABLE.fullmatch(variable))


def files_below(root: Path) -> list[Path] | None:
    """A project's files, without its runs, configs, logs, notes and installed packages. None if there are too many."""
    found: list[Path] = []
    own_output = {os.fstat(stream)[1:3] for stream in (1, 2) if os.path.exists(f"/dev/fd/{stream}")}  # noqa: PTH110
    for visited, (folder, folders, names) in enumerate(os.walk(root, followlinks=True)):
        if {"run.json", "config.toml"} <= {*names} or "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_hidden_or_backup(name) and name != "node_modules"]
        files = (Path(folder, name) for name in names if name == ".env" or not is_hidden_or_backup(name))
        found += [file for file in files if _may_be_input(file) and file.stat()[1:3] not in own_output]
        if max(len(found), visited) > MAX_TREE_FILES:
            return None
    return sorted(found)


def _may_be_input(file: Path) -> bool:
    if file.suffix in _NEVER_INPUTS or not (os.access(file, os.R_OK) and file.is_file()):
        return False
    return file.suffix != ".toml" or b"[[players]]" not in file.read_bytes()


def _variable(name: str) -> str:
    """A new key changes no play, and even a digest of a password helps to guess it."""
    if name not in os.environ:
        return ABSENT
    return "set" if names_a_credential(name) and os.environ[name] else digest([name, os.environ[name]])


@lru_cache(maxsize=4 * MAX_TREE_FILES)
def _content(path: str, stamp: object) -> str:
    return content(path)


def _package(name: str) -> str:
    """`name` is a top-level module: alone if the lab's Python has it, or else after its site-packages folder."""
    folder, module = os.path.split(name)
    sites = [folder] if folder else [entry for entry in sys.path if entry.endswith("-packages")]
    for site in sites:
        if version := _installed(site, module, stamp_of(site)):
            return version
        if (loose := Path(site, f"{module}.py")).is_file():
            return current("file", str(loose))
    return ABSENT


@lru_cache(maxsize=1024)
def _installed(site: str, module: str, stamp: object) -> str | None:
    """The releases that provide a module, and their code as the installer hashed it, which is the same anywhere."""
    records = list(Path(site).glob("*.dist-info/RECORD"))
    namesakes = [record for record in records if record.parent.name.casefold().startswith(f"{module.casefold()}-")]
    own = re.compile(rf"^{re.escape(module)}(?:/\S*)?\.py,.*", re.MULTILINE)
    found = {record.parent.name: sorted(own.findall(record.read_text("utf-8"))) for record in namesakes or records}
    return digest(provided) if (provided := {name: files for name, files in found.items() if files}) else None
