"""`lab serve`: the game server alone, under the Coworld runtime contract."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import msgspec
from aiohttp import web

from lab.games.factorio import server, uris
from lab.games.factorio.conditions import choose_conditions
from lab.games.factorio.config import parse_game_config
from lab.games.factorio.connection import Outbox
from lab.games.factorio.episode import Episode
from lab.games.factorio.game import Factorio
from lab.games.factorio.wire import Json
from lab.games.factorio.worlds import EMBEDDED, Worlds, world_in
from lab.policy.redaction import Redactor
from lab.process.clock import use_for_event_loop
from lab.replay.reader import decode_replay
from lab.replay.schema import Setting
from lab.replay.steps import events_beside
from lab.seat import ForkServer, confinement_problem
from lab.text import say
from lab.views.report.live import LivePages
from lab.views.report.replay import replay_page
from tournament.concurrency import wait_for_all
from tournament.errors import ConfigError, HostFault, LabError

Environment = Mapping[str, str]

DISCONNECT_SECONDS = 2.0


def main(unconfined: bool = False, conditions: str | None = None) -> int:
    asyncio.run(serve(os.environ, unconfined, conditions))
    return 0


async def serve(environment: Environment, unconfined: bool = False, conditions: str | None = None) -> None:
    """Play one episode, or serve a replay until cancelled.

    Raises HostFault (exit 1) if a world fails or a file cannot be written, and another LabError (exit 2)
    for bad settings.
    """
    use_for_event_loop()
    if environment.get("COGAME_LOAD_REPLAY_URI"):
        await _serve_replay(environment)
    else:
        await _serve_episode(environment, not unconfined, conditions)


async def _serve_episode(environment: Environment, confined: bool, conditions: str | None) -> None:
    world = world_in(environment) or EMBEDDED
    if not environment.get("COGAME_CONFIG_URI"):
        fix = "Point it at a game config, such as file:///path/to/config.json."
        raise ConfigError("COGAME_CONFIG_URI", f"is not set. {fix}")
    document = await _load(environment, "COGAME_CONFIG_URI")
    try:
        config = parse_game_config(document, world)
    except ConfigError as error:
        raise LabError(f"the game config at COGAME_CONFIG_URI: {error}") from None
    seed = _whole_number(environment, "LAB_SEED", 0, limit=2**32 - 1)
    setting = Setting(world, seed, "league", Factorio().code_version(), choose_conditions(conditions, world))
    episode = Episode(config, setting, Redactor(config.tokens))
    if confined and (problem := confinement_problem()):
        raise LabError(problem)
    worlds = Worlds()
    await worlds.prepare(world, len(config.players))

    pages = LivePages(episode)
    routes = [*server.game_routes(episode), *pages.routes, _front_page("client/global")]
    async with _listening(routes, environment) as address, ForkServer(first_seed=seed) as forks:
        say(f"Serving {config.task} on the world {setting.world_name}. Watch at {address}/client/global")
        async with worlds.seats(world, len(config.players)) as servers:
            await episode.play(forks, servers, confined)
        await wait_for_all((connection.vacant for connection in episode.connections), DISCONNECT_SECONDS)
        problems = await _store(episode, environment)
        await pages.finish()
    if episode.fault or problems:
        raise HostFault("\n".join(filter(None, [episode.fault, *problems])))


async def _store(episode: Episode, environment: Environment) -> list[str]:
    """Write each file that was asked for, the results last, and return what went wrong."""
    documents = {}
    for slot, connection in enumerate(episode.connections):
        if not connection.ever_connected and not episode.fault:
            failure = {"message": f"The player in slot {slot} never connected.", "failed_policy_index": slot}
            documents["COGAME_PLAYER_FAILURE_URI"] = json.dumps(failure).encode()
            break
    documents["COGAME_SAVE_REPLAY_URI"] = await asyncio.to_thread(episode.replay)
    documents["COGAME_RESULTS_URI"] = json.dumps(episode.result, indent=2).encode()

    problems = {}
    for variable, document in documents.items():
        if uri := environment.get(variable):
            try:
                await uris.write_json(uri, document)
            except OSError as error:
                problems[variable] = f"{variable}: cannot be written: {error}"
    if not environment.get("COGAME_RESULTS_URI") or "COGAME_RESULTS_URI" in problems:
        print(json.dumps(episode.result), flush=True)
    return list(problems.values())


async def _serve_replay(environment: Environment) -> None:
    body = await _read(environment, "COGAME_LOAD_REPLAY_URI")
    replay = decode_replay(body, "COGAME_LOAD_REPLAY_URI")
    path = uris.local_path(environment["COGAME_LOAD_REPLAY_URI"])
    try:
        page = replay_page(replay, events_beside(path) if path else ())
    except ValueError as error:
        raise ConfigError("COGAME_LOAD_REPLAY_URI", f"is a damaged replay: {error}.") from None

    async def replay_data(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type="application/json")

    async def viewer(request: web.Request) -> web.Response:
        return web.Response(text=page, content_type="text/html")

    async def replay_socket(request: web.Request) -> web.StreamResponse:
        """Coworld's runner takes a first message here as proof that the replay loaded."""
        header = {key: getattr(replay, key) for key in ("format", "version", "names", "task", "result")}
        outbox = Outbox()
        outbox.put_nowait(json.dumps({"type": "replay_header", **header}, default=msgspec.to_builtins))
        return await server.converse(request, server.socket_for(request), outbox, lambda frame: None)

    routes = [
        web.get("/replay", replay_socket),
        web.get("/replay-data", replay_data),
        web.get("/client/replay", viewer),
        web.get("/client/replay/", viewer),
        _front_page("client/replay/"),
    ]
    async with _listening(routes, environment) as address:
        say(f"Serving the replay at {address}/client/replay/ until Ctrl-C")
        await asyncio.Event().wait()


def _front_page(address: str) -> web.RouteDef:
    async def redirect(request: web.Request) -> web.Response:
        raise web.HTTPFound(address)

    return web.get("/", redirect)


@asynccontextmanager
async def _listening(routes: list[web.RouteDef], environment: Environment) -> AsyncIterator[str]:
    host = environment.get("COGAME_HOST") or "127.0.0.1"
    port = _whole_number(environment, "COGAME_PORT", 8080, limit=65_535)
    async with AsyncExitStack() as stack:
        try:
            port = await stack.enter_async_context(server.listening(routes, host, port))
        except (OSError, UnicodeError) as error:
            fix = "Set COGAME_HOST or COGAME_PORT to another."
            raise LabError(f"cannot listen on {host!r}, port {port}: {error}. {fix}") from None
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def _read(environment: Environment, variable: str) -> bytes:
    try:
        return await uris.read(environment[variable])
    except OSError as error:
        raise ConfigError(variable, f"cannot be read: {error}") from None


async def _load(environment: Environment, variable: str) -> Json:
    try:
        document = json.loads(await _read(environment, variable))
    except (ValueError, RecursionError) as error:
        raise ConfigError(variable, f"is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise ConfigError(variable, "must hold a JSON object.")
    return document


def _whole_number(environment: Environment, variable: str, default: int, limit: int) -> int:
    with suppress(ValueError):
        if 0 <= (number := int(environment.get(variable) or default)) <= limit:
            return number
    raise ConfigError(variable, f"must be a whole number from 0 to {limit}.")
