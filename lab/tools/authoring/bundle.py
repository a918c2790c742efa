"""What goes into a policy's image: the harness, the author's files that the policy reads, and a Dockerfile."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lab.policy.llm_credentials import model_variables
from lab.policy.parameters import label_instruction
from lab.policy.sources import LAUNCHER, OUR_PLAYERS, PythonPolicy, python_policy
from lab.policy.version import policy_files
from lab.tools.authoring.requirements import Requirements, requirements
from tournament.config.model import Player
from tournament.errors import LabError
from tournament.secrets import holds_secrets

MAX_IMAGE_BYTES = 32 * 2**30  # the league's limit for a submitted image

_SCRIPTS = Path(__file__).with_name("image")
_HOME, _HARNESS = PurePosixPath("/policy"), PurePosixPath("/harness")

_DOCKERFILE = """\
FROM {base}
ENV PYTHONUNBUFFERED=1
COPY install.py /harness/
RUN {install}
COPY root/ /
WORKDIR {cwd}
ENTRYPOINT ["python3", "/harness/start.py"]
CMD []
{label}"""


@dataclass(frozen=True)
class Bundle:
    context: dict[str, bytes | Path]  # Docker's build context, by path: the content, or the file that has it
    own_files: list[Path]  # the author's
    needs: Requirements
    left_out: dict[Path, str]  # files that it reads, each with the reason


def bundle(
    player: Player, base: str, include: Sequence[Path], extra_requirements: Sequence[str], read: Sequence[Path] = ()
) -> Bundle:
    """`read` are the files that the policy was seen to need."""
    policy = python_policy(player)
    if policy is None:
        raise LabError("That is an image already. Give a .py file, a module, a baseline or prompt:TEXT.")
    if policy.module and not any(policy.finder(installed=False)(policy.module + end) for end in ("", ".__main__")):
        raise LabError(f"{policy.module} is an installed package. Pack a file of yours that imports and runs it.")
    imported, included = policy_files(player), list(_included(include))
    unasked = [file for file in read if file not in included and not file.is_relative_to(OUR_PLAYERS)]
    left_out = {file: reason for file in unasked if (reason := _why_left_out(file, [player.cwd, *policy.roots]))}
    read = [file for file in unasked if file not in left_out]
    needs = requirements(policy, [file for file in imported if file.suffix == ".py"], [*read, *included])
    layout = _Layout(policy, player.cwd, read)
    theirs = [*imported, *(folder / "__init__.py" for folder in policy.players_folders), *read, *included]
    own_files = [file for file in dict.fromkeys(theirs) if file.is_file() and not file.is_relative_to(OUR_PLAYERS)]
    if sum(file.stat().st_size for file in own_files) > MAX_IMAGE_BYTES:
        raise LabError(f"The policy's files pass the league's limit of {MAX_IMAGE_BYTES >> 30} GiB. Include less.")

    places = {layout.place(file): file for file in (*own_files, *OUR_PLAYERS.rglob("*.py"))}
    places |= {_HARNESS / script.name: script for script in (LAUNCHER, _SCRIPTS / "start.py")}
    plan = {
        "module": policy.module,
        "file": policy.loose_file and layout.place(policy.loose_file),
        "roots": [layout.place(root) for root in policy.roots],
        "players": [layout.place(folder) for folder in policy.players_folders],
        "variables": model_variables(player),
        "params": player.params,
    }
    wanted = [*map(":".join, needs.pinned.items()), *(f":{requirement}" for requirement in extra_requirements)]
    install = json.dumps(["python3", "/harness/install.py", *wanted])
    context: dict[str, bytes | Path] = {
        "Dockerfile": _DOCKERFILE.format(
            base=base, install=install, cwd=layout.place(player.cwd), label=label_instruction(player)
        ).encode(),
        "install.py": _SCRIPTS / "install.py",
        f"root{_HARNESS}/plan.json": json.dumps(plan, default=str).encode(),
        **{f"root{place}": file for place, file in sorted(places.items())},
    }
    return Bundle(context, own_files, needs, left_out)


def _why_left_out(file: Path, roots: Sequence[Path]) -> str | None:
    if holds_secrets(file):
        return "it may hold secrets"
    shared = max((Path(os.path.commonpath([file, root])) for root in roots), key=lambda folder: len(folder.parts))
    if any(part.startswith(".") for part in file.relative_to(shared).parts):
        return "it is hidden, as files with keys are"
    return "it is outside the project" if shared not in roots and Path.home().is_relative_to(shared) else None


class _Layout:
    """The working folder becomes /policy. Each other folder that the policy imports from gets a place of its own."""

    def __init__(self, policy: PythonPolicy, cwd: Path, read: Sequence[Path]) -> None:
        roots = [Path(os.path.normpath(root)) for root in policy.roots]
        # To keep a path such as ../common/plan.json working, /policy is then a folder further up.
        outside = [file for file in read if not any(file.is_relative_to(root) for root in roots)]
        top = Path(os.path.commonpath([cwd, *outside, *(roots if outside else ())]))
        self._places = {OUR_PLAYERS: _HARNESS / "players", top: _HOME}
        for number, root in enumerate(roots):
            self._places.setdefault(root, PurePosixPath(f"/policy-{number}"))

    def place(self, path: Path) -> PurePosixPath:
        path = Path(os.path.normpath(path))
        for folder, place in self._places.items():
            if path.is_relative_to(folder):
                return place / path.relative_to(folder)
        raise LabError(f"--include: {path} is outside this folder and the policy's. Copy it into one of them.")


def _included(paths: Sequence[Path]) -> Iterator[Path]:
    """Of a folder, all but what is hidden or may hold secrets."""
    for given in paths:
        path = Path(os.path.normpath(given.absolute()))
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise LabError(f"--include: there is no {given}.")
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            hidden = any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
            if file == path or not (hidden or holds_secrets(file)):
                yield file
