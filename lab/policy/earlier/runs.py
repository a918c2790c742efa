"""A project as a run has kept it: its Python from the run, and its other files from today, if they are unchanged."""

import os
from contextlib import suppress
from pathlib import Path, PurePath

from lab.policy.earlier.copies import cached_copy, link_to_today
from lab.policy.kept_source import with_secrets_of
from lab.policy.redaction import MASK
from tournament.config.model import EarlierCopy, Player
from tournament.errors import LabError
from tournament.inputs.state import current
from tournament.run_folder.reader import StoredRun
from tournament.sources.record import LIST, KeptSource, read_source, source_folder


def source_in_run(run: Path, player: Player) -> KeptSource:
    """`run` is a run folder, whose latest plan counts, or the folder of one version in its sources/."""
    named = os.path.relpath(player.file, player.cwd) if player.file else player.module
    if (run / LIST).is_file():
        folders = [run]
    else:
        folders = [source_folder(run, player) for player in StoredRun(run).plan().players]
    kept = [read_source(folder) for folder in folders if (folder / LIST).exists()]
    found = [each for each in kept if each.source.policy == named]
    found = found or [each for each in kept if player.file and PurePath(each.source.policy).name == player.file.name]
    if not found:
        has = ", ".join(sorted({each.source.policy for each in kept}))
        why = f"It has {has}." if has else "It has finished no match of a Python policy, or is from an earlier lab."
        raise LabError(f"{run} keeps no source of {named}. {why}")
    found = [each for each in found if not each.source.earlier] or found
    found = [each for each in found if not each.source.player.params] or found
    if len({repr([each.source.code, each.source.player.params]) for each in found}) > 1:
        choices = "".join(f"\n  {each.source.player.name}: {named}@{os.path.relpath(each.folder)}" for each in found)
        raise LabError(f"{run} played {named} in more than one way. Name one:{choices}")
    return found[0]


def copy_of_source(kept: KeptSource, cwd: Path) -> EarlierCopy:
    """`cwd` is the policy's working folder today."""
    source = kept.source
    project = Path(os.path.normpath(cwd / os.path.relpath(".", source.cwd)))
    for name, digest in source.data.items():
        if digest and current("file", str(project / name)) != digest:
            problem = f"That version read {project / name}, which has changed or gone since, and runs keep only Python."
            raise LabError(f"{problem} Put the file back, or name a commit.")

    def fill(folder: Path) -> None:
        (folder / source.cwd).mkdir(parents=True, exist_ok=True)
        for name, digest in source.code.items():
            text = kept.text(name)
            with suppress(OSError):
                text = with_secrets_of((project / name).read_bytes(), text)
            (copy := folder / name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text)
            if current("file", str(copy)) != digest:
                masked = f"had a secret that the run left out, and that today's {name} lacks"
                raise LabError(
                    f"{name} in {kept.folder} {masked if MASK.encode() in kept.text(name) else 'was changed'}."
                )
        for name in source.data:
            link_to_today(folder, project, name)

    return EarlierCopy(project, cached_copy([str(project), source.code, source.data], fill))
