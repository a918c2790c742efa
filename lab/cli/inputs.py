"""Turns a command's arguments into a config."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.display.text import plain
from tournament.config import MAX_NAME_LENGTH, MAX_SEATS, Config
from tournament.config_file import load_config, with_guests
from tournament.errors import ConfigError, LabError
from tournament.game import Game
from tournament.stored import CONFIG, StoredRun
from tournament.validation import Table, build_config

BASELINES = Path(__file__).with_name("baselines.toml")

_FLAGS = {"tasks": "task", "rules.max_steps": "steps"}  # where a flag is not named as its config key is


@dataclass(frozen=True)
class Request:
    """What `lab run` or `lab tui` was asked to play."""

    config: Path
    guests: Sequence[Table]
    world: str | None
    out: Path | None
    stored: bool  # the config is a run folder's

    @classmethod
    def parse(cls, files: Sequence[Path], out: Path | None, world: str | None) -> "Request":
        guests = [_file_player(file) for file in files if _is_python(file)]
        config, *others = [file for file in files if not _is_python(file)] or [BASELINES]
        if others:
            raise LabError(f"Both {config} and {others[0]} were given. Give one config; policies end in .py.")
        if stored := os.path.isdir(config):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            StoredRun(config).plan()
            config, out = config / CONFIG, out or config
        return cls(config, guests, world, out, stored)

    def load(self, game: Game) -> Config:
        overrides = {} if self.world is None else {"world": self.world}
        try:
            return load_config(self.config, game, guests=self.guests, overrides=overrides)
        except ConfigError as error:
            raise _blame_flag(error) from None


def match_config(policies: Sequence[str], flags: Mapping[str, Any], game: Game) -> Config:
    """A tournament of one match. `flags` are those of `lab match`, with None for one not given."""
    if not 1 <= len(policies) <= MAX_SEATS:
        raise LabError(f"A match takes 1 to {MAX_SEATS} policies, as in `lab match my_player.py burner`.")
    table = {key: value for key, value in flags.items() if value is not None}
    if "task" in table:
        table["tasks"] = [table.pop("task")]
    if "steps" in table:
        table["rules"] = {"max_steps": table.pop("steps")}
    players = with_guests([], [_player(policy) for policy in policies])
    try:
        return build_config({"name": "match", "seats": len(players), "players": players, **table}, Path.cwd(), game)
    except ConfigError as error:
        raise _blame_flag(error) from None


def _blame_flag(error: ConfigError) -> LabError:
    key = error.key.partition("[")[0]
    if key.startswith("players"):
        return LabError(error.problem)
    return LabError(f"--{_FLAGS.get(key, key)}: {error.problem}")


def _player(policy: str) -> Table:
    kind, colon, value = policy.partition(":")
    if colon and kind in ("image", "prompt"):
        return {"name": kind, kind: value}
    if _is_python(Path(policy)) or os.sep in policy:
        return _file_player(Path(policy))
    if "." in policy:
        return {"name": _name(policy.rpartition(".")[2]), "module": policy}
    return {"name": _name(policy.lower()), "baseline": policy}


def _file_player(file: Path) -> Table:
    if not os.path.isfile(file):  # noqa: PTH113
        raise LabError(f"There is no policy file {file}.")
    return {"name": _name(file.stem), "file": os.path.normpath(file.absolute()), "cwd": str(Path.cwd())}


def _name(text: str) -> str:
    """Leaves room for the number that tells two of a name apart."""
    return " ".join(plain(text).split())[: MAX_NAME_LENGTH - 4] or "policy"


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"
