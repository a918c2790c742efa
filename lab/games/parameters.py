"""Finds the parameters that a policy declares, and checks the values that it is given against them."""

import ast
import json
import os
import select
import socket
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, unquote

from lab.containers.names import LOOPBACK
from lab.policy.harness_parameters import DECLARATIONS_ENV_VAR, Parameter, Value, declaration
from lab.policy.process import under_subreaper
from lab.policy.redaction import Redactor, secrets_of
from lab.policy.sources import command_for
from lab.policy.start import player_variables
from lab.policy.syntax import nodes_of
from lab.versions.earlier.refusal import refuse_if_not_as_it_was
from lab.versions.policy_code import fingerprint, policy_files
from lab.versions.unseen import with_unseen
from lab.versions.watching import watching
from tournament.config.model import Player
from tournament.errors import ConfigError, unknown

_IMAGE_LABEL = "cogame-factorio-lab.parameters"
_START_SECONDS = 120
_LAST_LINES = 24
_REMEMBERED_SECONDS = 5
_HOW_TO_DECLARE = (
    'Declare one as in SMELTERS = param("smelters", 4, low=1, high=20), with param from players.client. '
    "In a notebook, do so inside the policy's class or function."
)

_found: dict[str, list[Parameter]] = {}  # by all that decides them, since a config may name one policy many times


def check_params(player: Player) -> Player:
    """Refuse an unknown name or a value out of range, and return the player with each value in its own type."""
    if not player.params:
        return player
    declared = declared_parameters(player)
    values: dict[str, Value] = {}
    for name, given in player.params.items():
        key = f"players.{player.name}.params.{name}"
        if name not in declared:
            raise ConfigError(key, unknown("parameter", name, declared))
        try:
            values[name] = declared[name].parse(given)
        except ValueError as error:
            raise ConfigError(key, f"{error}.") from None
    return player.model_copy(update={"params": values})


def declared_parameters(player: Player) -> dict[str, Parameter]:
    """Those that it declares before it joins a game, then those that its source spells out. There is at least one."""
    key = f"players.{player.name}.params"
    if player.image:
        from lab.containers.images import local_image_label

        fingerprint(player)  # raises if the image is missing
        if not (label := local_image_label(player.image, _IMAGE_LABEL)):
            raise ConfigError(key, f"{player.image} lists no parameters. Only an image from `lab pack` has them.")
        return {each["name"]: declaration(**each) for each in json.loads(unquote(label))}
    unset = player.model_copy(update={"params": {}})
    files = {file: file.read_bytes() for file in policy_files(unset) if file.suffix == ".py"}
    identity = repr([unset.model_dump(exclude={"name"}), fingerprint(unset), files])
    identity += str(time.monotonic() // _REMEMBERED_SECONDS)  # it may also read files that are not known here
    if identity not in _found:
        _found[identity] = _declared_at_start(unset) + _declared_in_source(files.values())
    declared: dict[str, Parameter] = {}
    for parameter in _found[identity]:
        declared.setdefault(parameter.name, parameter)
    if not declared:
        subject = player.file.name if player.file else player.baseline or player.module or player.name
        raise ConfigError(key, f"{subject} has no parameters. {_HOW_TO_DECLARE}")
    return declared


def label_instruction(player: Player) -> str:
    """The line of a Dockerfile by which a packed policy's parameters are known, with its values as their defaults."""
    try:
        declared = declared_parameters(player).values()
    except ConfigError:  # it has none, or needs a package that only the image has
        return ""
    listed = [{**asdict(each), "default": player.params.get(each.name, each.default)} for each in declared]
    return f"LABEL {_IMAGE_LABEL}={quote(json.dumps(listed))}\n"


def _declared_in_source(sources: Iterable[bytes]) -> list[Parameter]:
    """Calls of `param` whose arguments are literals or their file's constants. They may run only during play."""
    return [each for source in sources if b"param" in source for each in _literal_calls(nodes_of(source))]


def _declared_at_start(player: Player) -> list[Parameter]:
    """Starts the policy, and ends it as soon as it dials the game."""
    with socket.create_server((LOOPBACK, 0)) as game, watching() as watch:
        url = f"ws://{LOOPBACK}:{game.getsockname()[1]}/player?slot=0&token=none"
        process, variables = watch.add(player.name, player, player_variables(player, 0, url))
        declarations, log = watch.folder / "declarations", watch.folder / "log"
        declarations.touch()
        variables[DECLARATIONS_ENV_VAR] = str(declarations)
        with log.open("wb") as output:
            child = under_subreaper(command_for(process), process.cwd, {**os.environ, **variables}, output)
        try:
            ready, _, _ = select.select([game, child.socket], [], [], _START_SECONDS)
        finally:
            child.hang_up()
            child.close(_START_SECONDS)
        if game in ready:
            return [declaration(**json.loads(line)) for line in declarations.read_text().splitlines()]
        refuse_if_not_as_it_was(player, with_unseen(watch.inputs()[player.name], player))
        printed = Redactor(secrets_of([player])).text(log.read_text(errors="replace"))
    cause = "ended before it joined a game" if ready else f"joined no game within {_START_SECONDS} s"
    lines = [f"The policy {cause}, so its parameters are not known.", *printed.splitlines()[-_LAST_LINES:]]
    raise ConfigError(f"players.{player.name}.params", "\n".join(lines))


def _literal_calls(nodes: list[ast.AST]) -> Iterator[Parameter]:
    spellings = {"players.client.param"}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                imported = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if "players.client.param.".startswith(f"{imported}."):
                    spellings.add("players.client.param".replace(imported, alias.asname or alias.name, 1))
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    assigned += [node.arg for node in nodes if isinstance(node, ast.arg)]
    constants = {
        target.id: node.value
        for module in nodes
        if isinstance(module, ast.Module)
        for node in module.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name) and assigned.count(target.id) == 1
    }
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func) in spellings:
            with suppress(ValueError, TypeError):
                keywords = {str(each.arg): _literal(each.value, constants) for each in node.keywords}
                yield declaration(*(_literal(each, constants) for each in node.args), **keywords)


def _literal(node: ast.expr, constants: Mapping[str, ast.expr]) -> Any:
    return ast.literal_eval(constants.get(node.id, node) if isinstance(node, ast.Name) else node)
