"""A project as git has it at a commit. The user's working tree and index are left alone."""

import os
import subprocess
from pathlib import Path

from lab.policy.earlier.copies import cached_copy, link_to_today
from tournament.config.model import EarlierCopy
from tournament.errors import LabError


def copy_of_commit(revision: str, place: Path) -> tuple[EarlierCopy, str]:
    """Of the repository that holds `place`, with the commit's hash."""
    inside = next(folder for folder in (place, *place.parents) if folder.is_dir())
    unknown = f"{revision} is no run folder, and"
    try:
        project = Path(os.path.normpath(inside.resolve() / _git(inside, "rev-parse", "--show-cdup").strip()))
    except LabError as error:
        raise LabError(f"{unknown} it cannot be a commit: {error}") from None
    try:
        commit = _git(project, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    except LabError:
        raise LabError(f"{unknown} no commit of {project}. `git log --oneline` lists those.") from None

    def check_out(folder: Path) -> None:
        index = str(folder.with_name("index"))
        _git(project, "-c", "core.sparseCheckout=false", "read-tree", commit, GIT_INDEX_FILE=index)
        _git(project, "checkout-index", "--all", f"--prefix={folder}/", GIT_INDEX_FILE=index)

    folder = cached_copy([str(project), commit], check_out)
    new_code = {name for name in _untracked(project, "--exclude-standard") if name.endswith(".py")}
    for name in _untracked(project) - new_code:
        if "__pycache__" not in name:
            link_to_today(folder, project, name)
    return EarlierCopy(project, folder), commit


def _untracked(project: Path, *flags: str) -> set[str]:
    return set(_git(project, "ls-files", "-z", "--others", "--directory", *flags).split("\0")) - {""}


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True
        )
    except (OSError, ValueError) as error:
        raise LabError(f"git cannot be run: {error}.") from None
    if done.returncode:
        raise LabError(f"git says {os.fsdecode(done.stderr).strip().removeprefix('fatal: ').rstrip('.')}.")
    return os.fsdecode(done.stdout)
