"""Where a player's code is, and the command that runs it."""

import importlib.util
import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

import lab
from lab.containers.names import is_image_name
from lab.policy.llm_credentials import asks_a_model, check_model_player
from tournament.config.model import Player
from tournament.errors import ConfigError, choose

SCRIPTED = ("idle", "handcraft", "burner", "engineer")
BASELINES = {name: f"players.{name}_player" for name in (*SCRIPTED, "llm")}

OUR_PLAYERS = Path(lab.__file__).parent.with_name("players")
LAUNCHER = Path(__file__).with_name("launcher.py")
FORKING_LAUNCHER = LAUNCHER.with_name("forking_launcher.py")


@dataclass(frozen=True)
class PythonPolicy:
    """A module to run as `__main__`, or a loose file where `module` is empty."""

    module: str
    roots: tuple[Path, ...]  # the author's folders, first on the import path
    loose_file: Path | None = None

    @property
    def players_folders(self) -> list[Path]:
        """Where `players.*` comes from: the author's own package, then ours for whatever that lacks."""
        theirs = [root / "players" for root in self.roots if (root / "players").is_dir()]
        return [*theirs[:1], OUR_PLAYERS]

    @property
    def launcher_plan(self) -> dict[str, object]:
        return {"module": self.module, "file": self.loose_file, "roots": self.roots, "players": self.players_folders}

    @property
    def main_file(self) -> Path | None:
        return self.loose_file or self.find(f"{self.module}.__main__") or self.find(self.module)

    def find(self, module: str) -> Path | None:
        """The file that importing `module` would run, found without running anything."""
        return self.finder(installed=True)(module)

    def finder(self, installed: bool) -> Callable[[str], Path | None]:
        """For many names. It looks for each package once, so it does not see later changes."""

        @cache
        def locate(module: str) -> tuple[str | None, list[str]]:
            """Its file, and the folders of its submodules."""
            if module == "players":
                return None, [str(folder) for folder in self.players_folders]
            package, dot, name = module.rpartition(".")
            folders = locate(package)[1] if dot else [str(root) for root in self.roots]
            spec = PathFinder.find_spec(name, folders) if folders else None
            if spec is None and installed and not dot and name != "__main__":
                spec = importlib.util.find_spec(name)
            return (spec.origin, list(spec.submodule_search_locations or [])) if spec else (None, [])

        return lambda module: Path(file) if (file := locate(module)[0]) and Path(file).is_file() else None


def python_policy(player: Player) -> PythonPolicy | None:
    """None for an image or a command, which the lab runs as it is."""
    if player.baseline or player.prompt:
        return PythonPolicy(BASELINES[player.baseline or "llm"], roots=())
    if player.module:
        return PythonPolicy(player.module, import_roots(player))
    return file_policy(player.file, player) if player.file else None


def file_policy(file: Path, player: Player) -> PythonPolicy:
    root = file.parent
    while root != root.parent and (root.name == "players" or (root / "__init__.py").is_file()):
        root = root.parent
    parts = file.relative_to(root).with_suffix("").parts
    roots = tuple(dict.fromkeys([root, file.parent, *import_roots(player)]))
    # Inside a package it runs as `python -m` would run it, so that relative imports work.
    if root != file.parent and file.suffix == ".py" and "." not in "".join(parts):
        return PythonPolicy(".".join(parts), roots)
    return PythonPolicy("", roots, loose_file=file)


def import_roots(player: Player) -> tuple[Path, ...]:
    extra = _variable(player, "PYTHONPATH").split(os.pathsep)
    return tuple(dict.fromkeys([player.cwd, *(player.cwd / entry for entry in extra)]))


def command_for(player: Player) -> list[str]:
    policy = python_policy(player)
    if policy is None:
        return list(player.command or ())
    # -P keeps the launcher's own folder off the policy's import path.
    return [sys.executable, "-P", str(LAUNCHER), json.dumps(policy.launcher_plan, default=str)]


def check_player(player: Player) -> Player:
    """Refuse a player that cannot be started, and return it with its values properly spelt."""
    player, key = _check_source(player), f"players.{player.name}"
    if player.baseline and not asks_a_model(player):
        for setting in ("provider", "model", "fallback"):
            if getattr(player, setting):
                raise ConfigError(f"{key}.{setting}", f"{player.baseline} asks no model. Remove this key.")
    fallback = player.fallback or (asks_a_model(player) and (_variable(player, "PLAYER_FALLBACK_SCRIPTED") or "burner"))
    if fallback:
        player = player.model_copy(update={"fallback": choose(f"{key}.fallback", "fallback", fallback, SCRIPTED)})
    return check_model_player(player)


def _check_source(player: Player) -> Player:
    key = f"players.{player.name}"
    if player.image:
        if not is_image_name(image := player.image.strip()):
            raise ConfigError(f"{key}.image", f"{image!r} is no image's name. One looks like my-policy:latest.")
        return player.model_copy(update={"image": image})
    for limit in ("cpus", "memory_mb"):
        if getattr(player, limit):
            raise ConfigError(f"{key}.{limit}", "only an image has limits. Remove this key.")
    if player.baseline:
        baseline = choose(f"{key}.baseline", "baseline", player.baseline, BASELINES)
        return player.model_copy(update={"baseline": baseline})
    if player.module and not _module_exists(player.module, player):
        problem = f"there is no module {player.module!r} in {player.cwd} or among the installed packages."
        raise ConfigError(f"{key}.module", f"{problem} Give a dotted name, such as players.my_player.")
    if player.command and not _program_exists(player.command, player):
        problem = f"there is no executable {player.command[0]!r} on PATH or in {player.cwd}."
        raise ConfigError(f"{key}.command", f'{problem} Give one word an entry: ["python", "bot.py"].')
    return player


def _module_exists(module: str, player: Player) -> bool:
    well_formed = all(part.replace("-", "_").isidentifier() for part in module.split("."))
    return well_formed and PythonPolicy(module, import_roots(player)).main_file is not None


def _program_exists(command: tuple[str, ...], player: Player) -> bool:
    if any("\0" in word for word in command):
        return False
    program = str(player.cwd / command[0]) if os.sep in command[0] else command[0]
    return shutil.which(program, path=_variable(player, "PATH")) is not None


def _variable(player: Player, name: str) -> str:
    return player.env.get(name, os.environ.get(name, ""))
