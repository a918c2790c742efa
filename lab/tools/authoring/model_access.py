"""How a policy would reach its model in the league, as far as its source shows.

A player there has no network. It gets either the league's proxy (the "sidecar"), whose address its code must read from
a variable, or the hosts that were named when it was uploaded.
"""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lab.policy.llm_credentials import providers
from lab.policy.syntax import imported_packages, nodes_of, strings_in

_SIDECAR = providers.PROVIDERS["league"]
_CLIENT_HOSTS = {"anthropic": "api.anthropic.com", "openai": "api.openai.com"}

_URL = re.compile(r"https://([a-z0-9-]+(?:\.[a-z0-9-]+)+)(?:/\S*)?")
_KEY_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*_(?:API_KEY|AUTH_TOKEN)")


@dataclass(frozen=True)
class ModelAccess:
    flags: tuple[str, ...] = ()  # for `coworld upload-policy`, as a shell takes them
    warning: str = ""


def model_access(own_files: Iterable[Path], packages: Iterable[str] = ()) -> ModelAccess:
    """`packages` are all that the policy imports, also by way of the lab's `players`."""
    nodes = [node for file in own_files if file.suffix == ".py" for node in nodes_of(file.read_bytes())]
    strings, imports = set(strings_in(nodes)), imported_packages(nodes)
    if _SIDECAR.address in strings:
        # The league sets the model's variable only if the upload names a model.
        model = ("--llm-model", _SIDECAR.default_model) if _SIDECAR.model in strings else ()
        return ModelAccess(("--use-llm", *model))
    clients = sorted(imports & _CLIENT_HOSTS.keys())
    hosts = sorted({found[1] for text in strings if (found := _URL.fullmatch(text))})
    keys = sorted(filter(_KEY_VARIABLE.fullmatch, strings))
    keys = [key for key in keys if os.environ.get(key)] or keys  # code often accepts several, of which one is set
    if clients or (hosts and keys):
        return _with_own_key(
            hosts or [_CLIENT_HOSTS[client] for client in clients],
            keys or [providers.PROVIDERS[client].key for client in clients],
        )
    uses_our_prompt_policy = not _CLIENT_HOSTS.keys().isdisjoint(packages)
    return ModelAccess(("--use-llm",) if uses_our_prompt_policy else ())


def _with_own_key(hosts: list[str], keys: list[str]) -> ModelAccess:
    flags = [shlex.join(["--https-host", host]) for host in hosts] + [f'--secret-env "{key}=${key}"' for key in keys]
    warning = (
        f"The policy calls a model and never reads {_SIDECAR.address}, so --use-llm would not give it the league's. "
        f"In the league it reaches a model only with your own key, at your own cost: {' '.join(flags)}"
    )
    return ModelAccess(tuple(flags), warning)
