"""One kept version of a policy: a folder in sources/, with its files under code/ and their list in source.json."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct, field

from tournament.digest import digest, slug
from tournament.errors import LabError
from tournament.records import PlannedPlayer
from tournament.run_folder.files import read, reading

SOURCES = "sources"
LIST = "source.json"
CODE = "code"


class SourceList(Struct, frozen=True, kw_only=True):
    """Paths are relative to the deepest folder that holds both the policy's working folder and all its code."""

    player: PlannedPlayer = field(name="entrant")
    policy: str  # its file as seen from its working folder, or its module, or else its name
    earlier: bool = False  # it was played from a commit or another run
    file: str | None = None
    cwd: str
    code: dict[str, str]  # the digest of each Python file, before any secret in it was masked
    data: dict[str, str] = {}  # the digest of each other file that it read, or "" if any content will do

    def __post_init__(self) -> None:
        """Checked, since a run may come from someone else."""
        for path in map(PurePosixPath, (self.file or "", self.cwd, *self.code, *self.data)):
            if path.is_absolute() or ".." in path.parts or "\0" in str(path):
                raise ValueError(f"{path} is outside the policy's folder")


class KeptSource(Struct, frozen=True):
    folder: Path
    source: SourceList

    def text(self, name: str) -> bytes:
        with reading(path := self.folder / CODE / name):
            return path.read_bytes()


def source_folder(run: Path, player: PlannedPlayer) -> Path:
    return run / SOURCES / f"{slug(player.name)}-{digest([player.name, player.version])}"


def read_source(folder: Path) -> KeptSource:
    return KeptSource(folder, read(folder / LIST, SourceList))


def kept_sources(run: Path) -> Iterator[KeptSource]:
    """Of every version that the run has played, but for damaged ones."""
    for path in sorted(run.glob(f"{SOURCES}/*/{LIST}")):
        with suppress(LabError):
            yield read_source(path.parent)
