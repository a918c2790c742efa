"""What goes into a policy's image: the harness, the author's files that the policy reads, and a Dockerfile."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lab.games.parameters import label_instruction
from lab.policy.llm_credentials import model_variables
from lab.policy.sources import LAUNCHER, OUR_PLAYERS, PythonPolicy, python_policy
from lab.tools.authoring.requirements import Requirements, requirements
from lab.versions.earlier.refusal import refuse_unknown_files
from lab.versions.git import ignored
from lab.versions.policy_code import policy_files
from lab.versions.private import IGNORED, private_files
from tournament.config.model import Player
from tournament.errors import LabError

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
    left_out: dict[Path, str]  # files of an included folder, each with the reason


def bundle(
    player: Player,
    base: str,
    include: Sequence[Path],
    extra_requirements: Sequence[str],
    read: Sequence[Path] = (),
    exclude: Sequence[Path] = (),
) -> Bundle:
    """`read` are the files that the policy was seen to need."""
    policy = python_policy(player)
    if policy is None:
        raise LabError("That is an image already. Give a .py file, a module, a baseline or prompt:TEXT.")
    if policy.module and not any(policy.finder(installed=False)(policy.module + end) for end in ("", ".__main__")):
        raise LabError(f"{policy.module} is an installed package. Pack a file of yours that imports and runs it.")
    named, excluded = ([_located(path, player) for path in paths] for paths in (include, exclude))
    included, left_out = _included(named, player)

    def wanted(files: Iterable[Path]) -> list[Path]:
        return [file for file in files if file.is_file() and not any(map(file.is_relative_to, excluded))]

    imported = wanted([*policy_files(player), *(folder / "__init__.py" for folder in policy.players_folders)])
    read, included = wanted(file for file in read if not file.is_relative_to(OUR_PLAYERS)), wanted(included)
    own_files = [file for file in dict.fromkeys([*imported, *read, *included]) if not file.is_relative_to(OUR_PLAYERS)]
    refuse_unknown_files(player, own_files)
    asked_for = set(included)
    _refuse_private([file for file in own_files if file not in asked_for], player, policy)
    needs = requirements(policy, [file for file in imported if file.suffix == ".py"], [*read, *included])
    layout = _Layout(policy, player.cwd, read)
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
    packages = needs.pinned | dict.fromkeys(extra_requirements, "")
    install = json.dumps(["python3", "/harness/install.py", *(f"{module}:{pin}" for pin, module in packages.items())])
    context: dict[str, bytes | Path] = {
        "Dockerfile": _DOCKERFILE.format(
            base=base, install=install, cwd=layout.place(player.cwd), label=label_instruction(player)
        ).encode(),
        "install.py": _SCRIPTS / "install.py",
        f"root{_HARNESS}/plan.json": json.dumps(plan, default=str).encode(),
        **{f"root{place}": file for place, file in sorted(places.items())},
    }
    return Bundle(context, own_files, needs, left_out)


def _refuse_private(files: Sequence[Path], player: Player, policy: PythonPolicy) -> None:
    """`files` are needed, and were not named by --include."""
    reasons = {file: why for file in files if (why := _why_not_its_own(file, [player.cwd, *policy.roots]))}
    private = private_files(files, player).items()
    reasons |= {file: why for file, why in private if (file, why) != (policy.main_file, IGNORED)}
    if reasons:
        today = player.earlier_copy.today if player.earlier_copy else Path
        lines = [
            f"{player.name} needs files that go into an image only if you name them:",
            *(f"  {os.path.relpath(today(file))}: {why}" for file, why in reasons.items()),
            "Add --include FILE to pack one, where anyone who has the image can read it, or --exclude FILE if the "
            "policy can do without. To pass a key, read it from os.environ, and add --secret-env NAME=VALUE to "
            "`coworld upload-policy`.",
        ]
        raise LabError("\n".join(lines))


def _why_not_its_own(file: Path, roots: Sequence[Path]) -> str | None:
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


def _located(given: Path, player: Player) -> Path:
    path = Path(os.path.normpath(given.absolute()))
    return player.earlier_copy.of(path.resolve()) if player.earlier_copy else path


def _included(paths: Sequence[Path], player: Player) -> tuple[list[Path], dict[Path, str]]:
    """The files, and those left out of a folder. To name a folder that git ignores is to ask for what is in it."""
    today = player.earlier_copy.today if player.earlier_copy else Path
    files: list[Path] = []
    left_out: dict[Path, str] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            where = " in that version" if player.earlier_copy else ""
            raise LabError(f"--include: there is no {os.path.relpath(today(path))}{where}.")
        below = [file for file in sorted(path.rglob("*")) if file.is_file()]
        below = [
            file
            for file in below
            if not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
        ]
        asked = IGNORED if below and ignored([today(path)]) else None
        private = {file: why for file, why in private_files(below, player).items() if why != asked}
        files += [file for file in (path, *below) if file not in private]
        left_out |= private
    return files, {file: why for file, why in left_out.items() if file not in files}
