"""The copy of a config that a run folder keeps: without secrets, and able to follow its project when that moves."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from tournament.config.model import Config, HostedGame, Player
from tournament.errors import ConfigError
from tournament.secrets import secrets_in, secrets_in_command

Table = dict[str, Any]

NOT_STORED = "<not stored>"  # stands for each `env` value, and for any other secret
WRITTEN_IN = "written_in"  # the key for where the run folder was


def dump_config(config: Config, run: Path | None = None) -> str:
    """The resolved config as TOML, for the run folder `run`."""
    table = config.model_dump(mode="json", exclude_none=True)
    for process in _processes(table):
        process["env"] = dict.fromkeys(process["env"], NOT_STORED)
        for key in ("env", "data", "pass_env", "params", "fill", "vary", "baselines", "compared", "local"):
            if not process.get(key):
                process.pop(key, None)
        if not config.game and ("baseline" in process or "prompt" in process):
            del process["cwd"]
        for secret in sorted(_secrets_in_words(process), key=len, reverse=True):
            process["command"] = [word.replace(secret, NOT_STORED) for word in process["command"]]
        for key in {"config", "vary", "prompt"} & process.keys():
            process[key] = _without_secrets("", process[key])
    table[WRITTEN_IN] = str(run.resolve()) if run else ""
    return tomli_w.dumps({key: value for key, value in table.items() if value not in ([], {}, "")})


def refuse_placeholders(key: str, process: Player | HostedGame) -> None:
    settings = {f"env.{name}": value for name, value in process.env.items()}
    for name, value in (settings | process.model_dump(include={"command", "prompt", "config", "vary"})).items():
        if NOT_STORED in str(value):
            kept = "no values of variables" if name.startswith("env.") else "no secrets"
            raise ConfigError(f"{key}.{name}", f"run folders keep {kept}. Use the original config, or fill it in.")


def follow_project(table: Table, config: Path) -> None:
    """If `config` is a run's, and the run was copied or moved with its project, point its paths at that project."""
    written_in, run = table.pop(WRITTEN_IN, None), config.parent.resolve()
    if not (run / "run.json").is_file():
        return
    for process in _processes(table):
        if not (isinstance(cwd := process.get("cwd"), str) and Path(cwd).is_absolute()):
            continue
        for origin in [Path(str(written_in))] if written_in else _possible_origins(config, Path(cwd)):
            with suppress(OSError, TypeError, ValueError):  # an edited config, whose errors validation names
                moved = _moved(process, origin, run)
                if origin != run and _is_the_same_project(process, moved):
                    process.update(moved)
                    break


def _processes(table: Table) -> list[Table]:
    players = table["players"] if isinstance(table.get("players"), list) else []
    return [process for process in (*players, table.get("game")) if isinstance(process, dict)]


def _secrets_in_words(process: Table) -> set[str]:
    """A word that names a file, as in `--credentials keys.json`, only says where a secret is."""
    found = secrets_in_command(process.get("command", ()))
    return {secret for secret in found if not os.path.exists(Path(process["cwd"], secret))}  # noqa: PTH110


def _without_secrets(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_secrets(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_secrets(name, inner) for inner in value]
    for secret in secrets_in(name, value) if isinstance(value, str) else ():
        value = value.replace(secret, NOT_STORED)
    return value


def _possible_origins(config: Path, cwd: Path) -> Iterator[Path]:
    """Where a run that does not say so may have been: at the same place in the project that its paths name."""
    run, text = config.parent.resolve(), config.read_bytes()
    for old_root in (cwd, *cwd.parents):
        for new_root in run.parents:
            origin = old_root / run.relative_to(new_root)
            copies = [origin / config.name, *origin.glob(f"history/*/{config.name}")]
            if not old_root.exists() or any(copy.is_file() and copy.read_bytes() == text for copy in copies):
                yield origin


def _moved(process: Table, origin: Path, run: Path) -> Table:
    """Its paths, each as it lies from `run` if it lay so from `origin`."""

    def move(path: str) -> Path:
        real = Path(path).parent.resolve() / Path(path).name  # `origin` has no links in it either
        return Path(os.path.normpath(run / os.path.relpath(real, origin)))

    def move_if_present(path: str) -> str:
        """A file from outside the project stays where it was."""
        inside = Path(path).is_relative_to(process["cwd"])
        return str(move(path)) if inside or move(path).exists() else path

    moved: Table = {"cwd": str(move(process["cwd"])), "data": [*map(move_if_present, process.get("data", ()))]}
    return moved | {key: move_if_present(process[key]) for key in ("file", "manifest") if key in process}


def _is_the_same_project(process: Table, moved: Table) -> bool:
    """A run that was moved alone still plays the files that it names."""
    old, new = Path(process["cwd"]), Path(moved["cwd"])
    if not new.is_dir():
        return False
    module = str(process.get("module", "")).replace(".", "/")
    files = [os.path.relpath(process[key], old) for key in ("file", "manifest") if key in process]
    files += [f"{module}.py", f"{module}/__main__.py", *process.get("command", ())]
    files += [file.name for file in old.glob("*.toml") if file.name != "pyproject.toml"]
    local = (new / name for name in files if not os.path.isabs(name))  # noqa: PTH117
    return any(map(os.path.isfile, local)) or ("image" in process and not old.exists())
