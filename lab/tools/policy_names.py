"""A policy as it is named on the command line, such as `burner`, `image:TAG` or `my_bot.py@HEAD~1:smelters=10`."""

# ruff: noqa: PTH110, PTH112, PTH113 (pathlib's tests raise on a name that is too long)

import os
import re
from collections.abc import Mapping
from pathlib import Path

from lab.games.registry import all_baselines
from lab.policy.harness_parameters import Value, written
from lab.text import plain
from tournament.config.model import MAX_NAME_LENGTH
from tournament.config.paths import split_version, suggest_file
from tournament.config.validation import Table
from tournament.errors import LabError

_PREFIXED = {"image": "image:my-policy:latest", "prompt": "'prompt:Mine coal first.'"}
_NOT_POLICIES = {".toml": "a config: `lab run` plays it", ".json": "a replay: `lab tui` opens it"}
_WITH_PARAMS = re.compile(r"(.+?):([^:=/]*=.*)|(.+\.py(?:@[^:]*)?):([^/]*)", re.DOTALL)


def player_table(policy: str) -> Table:
    """The entry that a config would have for it under [[players]]."""
    source, params = split_params(policy)
    source, version = (source, None) if _prefix(source) else split_version(source, Path.cwd())
    table = _source_table(source, must_exist=version is None)
    if version is not None:
        if not version:
            raise LabError(f"Nothing follows {source}@. Name a commit or a run, as in {source}@HEAD~1.")
        short = Path(version).name if os.path.isdir(version) else version
        table |= {"name": _name(f"{table['name']}@{short}"), "version": version}
    return {**table, "name": _name(with_params(table["name"], params)), "params": params} if params else table


def names_a_policy(word: str) -> bool:
    """As opposed to a config. A bare dotted module does not, since it cannot be told from the name of one."""
    source, params = split_params(word)
    source, version = split_version(source, Path.cwd())
    is_baseline = word.casefold() in all_baselines() and not os.path.exists(word)
    return is_baseline or bool(params) or version is not None or _is_python(source) or bool(_prefix(word))


def with_params(source: str, params: Mapping[str, Value]) -> str:
    settings = ",".join(f"{name}={written(value)}" for name, value in params.items())
    return f"{source}:{settings}" if params else source


def split_params(policy: str) -> tuple[str, dict[str, str]]:
    found = _WITH_PARAMS.fullmatch(policy)
    if not found or _prefix(policy) == "prompt" or os.path.exists(policy):
        return policy, {}
    source, settings = found[1] or found[3], found[2] or found[4] or ""
    params: dict[str, str] = {}
    for setting in re.split(",(?=[^,=]*=)", settings.rstrip(", ")):  # a value may hold a comma
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise LabError(f"{policy}: write parameters as NAME=VALUE, as in {source}:smelters=10,fuel=5.")
        if name in params:
            raise LabError(f"{policy}: {name} is set twice.")
        params[name] = value
    return source, params


def _source_table(policy: str, must_exist: bool) -> Table:
    if kind := _prefix(policy):
        if not (value := policy.partition(":")[2]).strip():
            raise LabError(f"Nothing follows {kind}:. Write it as in {_PREFIXED[kind]}.")
        return {"name": _name(value.rpartition("/")[2]) if kind == "image" else kind, kind: value}
    path = Path(policy)
    if not policy.strip():
        raise LabError("A policy's name is empty. Give a baseline, such as burner, or a .py file.")
    if path.suffix.lower() in _NOT_POLICIES and os.path.isfile(path):
        raise LabError(f"{path} is no policy. It may be {_NOT_POLICIES[path.suffix.lower()]}.")
    lacks_suffix = policy.casefold() not in all_baselines() and os.path.isfile(f"{policy}.py")
    if _is_python(policy) or os.sep in policy or lacks_suffix:
        return _file_table(path, must_exist or not _is_python(policy))
    if "=" in policy:
        raise LabError(f"{policy} is no policy. Parameters follow a policy's name, as in my_bot.py:{policy}.")
    if "." in policy:
        return {"name": _name(policy.rpartition(".")[2]), "module": policy}
    return {"name": _name(policy.lower()), "baseline": policy}


def _file_table(file: Path, must_exist: bool) -> Table:
    if os.path.isdir(file):
        raise LabError(f"{file} is a folder. Give a policy's .py file.{suggest_file(file, '.py')}")
    if must_exist and not os.path.isfile(file):
        raise LabError(f"There is no policy file {file}.{suggest_file(file, '.py')}")
    return {"name": _name(file.stem), "file": os.path.normpath(file.absolute()), "cwd": str(Path.cwd())}


def _name(text: str) -> str:
    """Leaves room for the number or word that tells two of a name apart."""
    return " ".join(plain(text).split())[: MAX_NAME_LENGTH - 4] or "policy"


def _prefix(policy: str) -> str:
    return next((kind for kind in _PREFIXED if policy.casefold().startswith(f"{kind}:")), "")


def _is_python(word: str) -> bool:
    return Path(word).suffix.lower() == ".py"
