"""Compares what a policy found on a worker with what is on this machine, to learn which files must travel."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tournament.inputs.record import Input, Inputs
from tournament.inputs.startup.sitecustomize import is_hidden_or_backup
from tournament.inputs.state import agree, current
from tournament.secrets import holds_secrets

_OBSERVED_PATHS = ("file", "exists", "folder")


def without_root(inputs: Inputs, root: Path) -> tuple[Inputs, list[Input]]:
    """On a worker: the inputs under the runner's own paths, and those of them that were looked for among the copies."""

    def original(path: str) -> str:
        return path.removeprefix(str(root)) or "/"

    # A worker's copy of the project has only the files that were sent, and nothing above it is the runner's.
    kept = [each for each in inputs.read if each.kind != "tree" and not root.is_relative_to(each.name or "-")]
    read = tuple(replace(each, name=original(each.name)) if each.name else each for each in kept)
    copies = [new for old, new in zip(kept, read, strict=True) if old != new and new.kind in _OBSERVED_PATHS]
    return Inputs(read, tuple(map(original, inputs.written))), copies


def lacking(copies: list[Input]) -> Iterator[Path]:
    """The files and folders that the policy would have found here, and did not find there."""
    for each in copies:
        if not agree(each, current(each.kind, each.name), ()):
            path = Path(each.name)
            listed = path.iterdir() if each.kind == "folder" and path.is_dir() else ()
            for found in (path, *(entry for entry in listed if not is_hidden_or_backup(entry.name))):
                if found.is_dir() or (found.is_file() and not holds_secrets(found)):
                    yield found


def as_found_here(inputs: Inputs, copies: list[Input]) -> Inputs:
    """Secrets never travel, so that their absence from a worker is no change to the policy."""
    withheld = {each for each in copies if each.kind == "folder" or holds_secrets(Path(each.name))}
    read = (replace(each, value=current(each.kind, each.name)) if each in withheld else each for each in inputs.read)
    return replace(inputs, read=tuple(read))
