"""Makes FLE's Lua quicker on the embedded engine. Not for a real server, where that time is part of the game."""

from collections.abc import Callable
from importlib.resources import files

from lab.engine import Engine
from lab.engine.lua_api.bridge import Table
from lab.engine.lua_api.entity import LuaEntity
from lab.engine.sim.entity import Entity
from lab.seat.patches import cleaner, decoder, replies
from lab.seat.patches.direct.actions import Actions
from lab.seat.patches.direct.values import Fields


def install_shortcuts(engine: Engine) -> None:
    """Call once FLE has loaded its scripts and made its character."""
    api = engine.api

    def make_actions(character: LuaEntity, describe_in_lua: Callable[[Table], str | None]) -> Table:
        def described_by_fle(entity: Entity) -> Fields | None:
            table = decoder.decode_well_formed(describe_in_lua(api.entity(entity)) or "")
            return None if table is None else cleaner.clean_plain(table)

        actions = Actions(character.entity, described_by_fle)
        api.watch_changes(actions.describer.note_change)
        return api.bridge.flat(
            {
                "describe": lambda view: actions.describer.describe(view.entity),
                "extract_item": actions.extract_item,
                "get_entities": actions.get_entities,
                "inspect_inventory": actions.inspect_inventory,
            }
        )

    scripts = files("lab.seat.patches")
    engine.patch(scripts.joinpath("shortcuts.lua").read_bytes(), api.while_search_stands)
    direct_replies = scripts.joinpath("direct_replies.lua").read_bytes()
    engine.patch(direct_replies, api.bridge.view_of, make_actions, replies.ONE, replies.MANY)
