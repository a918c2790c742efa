"""What travels between the runner and a worker: a match with its policies' files, and what came of it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from tournament.config.model import HostedGame, Player
from tournament.errors import HostFault, LabError
from tournament.events import GameEvent
from tournament.game import Game, Games, Match, Outcome

MAX_POLICY_BYTES = 64_000_000

Process = TypeVar("Process", Player, HostedGame)


@dataclass(frozen=True)
class MatchRequest:
    match: Match
    fingerprints: list[str]  # of each seat's policy
    files: dict[Path, tuple[bytes, int]]  # content and mode, by absolute path on the runner's machine

    @classmethod
    def pack(cls, match: Match, games: Games) -> "MatchRequest":
        game = games.pick(match)
        processes = [*match.players, match.game.process] if match.game else match.players
        paths = {path for player in processes for path in _files_to_send(player, game)}
        files = {path: (path.read_bytes(), path.stat().st_mode) for path in paths}
        return cls(match, [game.fingerprint(player) for player in match.players], files)

    def unpack(self, root: Path, games: Games) -> Match:
        """Lay the files out under `root` as they lay under /, and return the match with its paths moved there."""
        players = tuple(_move(player, root) for player in self.match.players)
        hosted = self.match.game and _move(self.match.game, root)
        match = replace(self.match, players=players, game=hosted)
        for path, (content, mode) in self.files.items():
            copy = _moved(path, root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            copy.chmod(mode)
        game = games.pick(match)
        if game.code_version() != match.engine:
            versions = f"A worker has version {game.code_version()} of the game, and this machine has {match.engine}."
            raise LabError(f"{versions} Install the same lab on both, and restart the worker.")
        for player, fingerprint in zip(players, self.fingerprints, strict=True):
            if game.fingerprint(player) != fingerprint:
                fix = "Its installed packages, images, absolute paths and model must be the same there."
                raise HostFault(f"{player.name} is another policy on the worker than it is here. {fix}")
        return match


@dataclass(frozen=True)
class MatchResponse:
    attempt: str  # Dask runs a task again when its worker is lost; this tells those runs apart
    ending: Outcome | LabError
    events: list[GameEvent]  # all of them, since the live ones can arrive after this
    files: dict[Path, bytes]  # by path within the match's folder


def _files_to_send(player: Player, game: Game) -> list[Path]:
    files = [*game.files(player), *player.data]
    if (size := sum(path.stat().st_size for path in files)) > MAX_POLICY_BYTES:
        problem = f"{player.name}'s files are {size:,} bytes, and at most {MAX_POLICY_BYTES:,} can go to a worker."
        raise LabError(f"{problem} Keep large files on the workers themselves.")
    return files


def _move(process: Process, root: Path) -> Process:
    """Also makes the folder that it runs in."""
    paths = {key: _moved(value, root) for key, value in process if isinstance(value, Path)}
    paths["cwd"].mkdir(parents=True, exist_ok=True)
    return process.model_copy(update={**paths, "data": tuple(_moved(path, root) for path in process.data)})


def _moved(path: Path, root: Path) -> Path:
    return root / path.relative_to(path.anchor)
