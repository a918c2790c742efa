"""Turns the arguments of a command, or of the Python API, into a config."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.display.text import plain
from tournament.config import MAX_NAME_LENGTH, MAX_SEATS, Config
from tournament.config_file import load_config, with_guests
from tournament.errors import ConfigError, LabError
from tournament.game import Games
from tournament.stored import CONFIG, StoredRun
from tournament.validation import Table, build_config

BASELINES = Path(__file__).with_name("baselines.toml")

# The flags of `lab match` and `lab compare` that are not named as their config keys are.
_FLAGS = {
    "tasks": "task",
    "rules.max_steps": "steps",
    "rules.split": "split",
    "rules.mode": "mode",
    "rounds": "max-pairs",
}
_RULES = {"steps": "max_steps", "split": "split", "mode": "mode"}


@dataclass(frozen=True)
class Request:
    """What `lab run` or `lab tui` was asked to play."""

    config: Path
    guests: Sequence[Table]
    overrides: Mapping[str, Any]  # keys of the config that flags replace
    out: Path | None
    stored: bool  # the config is a run folder's

    @classmethod
    def parse(cls, files: Sequence[Path], out: Path | None, flags: Mapping[str, Any]) -> "Request":
        guests = [_file_player(file) for file in files if _is_python(file)]
        config, *others = [file for file in files if not _is_python(file)] or [BASELINES]
        if others:
            raise LabError(f"Both {config} and {others[0]} were given. Give one config; policies end in .py.")
        if stored := os.path.isdir(config):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            StoredRun(config).plan()
            config, out = config / CONFIG, out or config
        return cls(config, guests, _given(flags), out, stored)

    def load(self, game: Games) -> Config:
        try:
            return load_config(self.config, game, guests=self.guests, overrides=self.overrides)
        except ConfigError as error:
            raise _blame_flag(error, {}) from None


def match_config(policies: Sequence[str], flags: Mapping[str, Any], game: Games) -> Config:
    """A tournament of one match. `flags` are those of `lab match`, with None for one not given."""
    if not 1 <= len(policies) <= MAX_SEATS:
        raise LabError(f"A match takes 1 to {MAX_SEATS} policies, as in `lab match my_player.py burner`.")
    return _config("match", [_player(policy) for policy in policies], {**flags, "rounds": 1}, game)


def comparison_config(new: str, old: str, alpha: float, flags: Mapping[str, Any], game: Games) -> Config:
    """A round for each pair that may be played. `flags` are the others of `lab compare`."""
    if not 0 < alpha <= 0.5:
        raise LabError("--alpha: must be above 0 and at most 0.5, such as 0.05 for 5%.")
    players = [_player(new), _player(old)]
    if players[0]["name"].casefold() == players[1]["name"].casefold():
        players = [{**each, "name": f"{age} {each['name']}"} for age, each in zip(("new", "old"), players, strict=True)]
    return _config("compare", players, flags, game)


def _config(name: str, players: Sequence[Table], flags: Mapping[str, Any], game: Games) -> Config:
    table = {"name": name, "seats": len(players), "players": with_guests([], players), **_given(flags)}
    if "task" in table:
        table["tasks"] = [table.pop("task")]
    table["rules"] = {rule: table.pop(flag) for flag, rule in _RULES.items() if flag in table}
    if "max_pairs" in table:
        table["rounds"] = table.pop("max_pairs")
    try:
        return build_config(table, Path.cwd(), game)
    except ConfigError as error:
        raise _blame_flag(error, _FLAGS) from None


def _given(flags: Mapping[str, Any]) -> Table:
    return {key: value for key, value in flags.items() if value is not None}


def _blame_flag(error: ConfigError, renamed: Mapping[str, str]) -> LabError:
    key = error.key.partition("[")[0]
    if error.key.startswith("players[") and error.key.endswith("].prompt"):
        return LabError(f"A prompt {error.problem}")
    if key.startswith("players"):
        return LabError(error.problem)
    return LabError(f"--{renamed.get(key, key).replace('_', '-')}: {error.problem}")


def _player(policy: str) -> Table:
    kind, colon, value = policy.partition(":")
    if colon and kind in ("image", "prompt"):
        return {"name": _name(value.rpartition("/")[2]) if kind == "image" else kind, kind: value}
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
    """Leaves room for the number or word that tells two of a name apart."""
    return " ".join(plain(text).split())[: MAX_NAME_LENGTH - 4] or "policy"


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"
