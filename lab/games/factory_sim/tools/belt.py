"""The tools of belt_smelting. A tool with a count or an amount makes several calls on factory-sim's `WorldV3`."""

import json
import math
from collections.abc import Callable
from typing import Any

from lab.games.factory_sim.tools.base import FAILED, MOST_WAITS, ORES, Tools, compass_letter, require
from lab.games.factory_sim.tools.schema import Json
from lab.seat.tiles import runs_east

_BATCHES = (20, 5, 1)  # the only amounts that the world moves or mines in one action
_MOST_ITEMS = 200
_MOST_STRIDES = 50
_SHORTEST_STRIDE = 0.02  # tiles; after a shorter one the character counts as blocked
_WAITS_PER_ITEM = 4
_MINING_TIMEOUT = 8  # decisions without a new item
_MINING_STOPPED = "stopped: no item arrived for a while (the tile, the reach or the inventory)"

_KIND_AND_SIZE = {
    "burner-mining-drill": ("mining-drill", 2),
    "stone-furnace": ("furnace", 2),
    "transport-belt": ("transport-belt", 1),
    "burner-inserter": ("inserter", 1),
    "wooden-chest": ("container", 1),
}
_REPORT_LEFT = {"place", "rotate", "mine", "inspect"}
_REPORT_SPENT_AND_LEFT = {"move", "give", "take", "take_fuel", "mine_resource", "wait"}


class BeltTools(Tools):
    encoder = json.JSONEncoder(separators=(",", ":"))

    def __call__(self, tool: str, arguments: Json) -> Any:
        world = self._simulation.world
        before = world.decisions
        reply = super().__call__(tool, arguments)
        if tool in _REPORT_LEFT | _REPORT_SPENT_AND_LEFT and "error" not in reply:
            if tool in _REPORT_SPENT_AND_LEFT:
                reply["decisions"] = world.decisions - before
            reply["left"] = world.decisions_left()
        return reply

    def me(self) -> Any:
        """Your position [x, y], in tiles. Free."""
        return _rounded(self._world.me())

    def tile(self) -> Any:
        """The tile [x, y] that you stand on: your position, rounded down. Free."""
        return self._world.tile()

    def inventory(self) -> Json:
        """The items that you hold, with their counts. Free."""
        return {item: count for item, count in self._world.inventory().items() if count}

    def ore_tiles(self, kind: str = "iron-ore") -> list[list[int]]:
        """Where iron-ore, coal, stone or copper-ore lies, up to 12 tiles from you. Each [y, x_first, x_last] is a
        run of tiles at that y. If your x or y is a whole number, a tile next to the patch may be listed too. Free."""
        require(kind in ORES, f"kind must be one of {', '.join(ORES)}")
        return _runs(self._world.ore_tiles(kind))

    def blocked_tiles(self) -> list[list[int]]:
        """Water, where you can neither walk nor build, in runs of [y, x_first, x_last]. Free."""
        return _runs(self._world.blocked_tiles())

    def entities(self, kind: str | None = None) -> list[Json]:
        """Entities by distance from you. `kind` keeps one of furnace, mining-drill, container, transport-belt,
        inserter, wall, item-entity and other. All have row, kind, x and y. These appear unless empty: facing (an
        inserter faces where it picks up), fuel, contents, output, working, remembered, a belt's lanes and shape, an
        inserter's held and pickup, an inserter's or drill's drop, and item. Walking changes the rows, so look again
        before you use one. Free."""
        return [_entity_fields(entity) for entity in self._world.entities() if kind in (None, entity.kind)]

    def marker(self, name: str) -> Any:
        """Where the "iron" patch, the "coal" patch or the "output" chest is, as [x, y]. Other names give null. Free."""
        return _rounded(self._world.marker(name))

    def belt_lanes(self, row: int) -> Any:
        """The number of items on the [left, right] lanes of the belt in this row, or null if it is no belt. Free."""
        return self._world.belt_lanes(row)

    def opened(self) -> Json | None:
        """The row and contents of the chest that `inspect` opened, or null if none is open. Free."""
        chest = self._world.opened()
        return {"row": chest[0], "contents": chest[1]} if chest else None

    def decisions_left(self) -> Any:
        """How many decisions you may still spend. Free."""
        return self._world.decisions_left()

    def last_refused(self) -> Any:
        """True if your last action was allowed, but then failed in the game. Free."""
        return self._world.last_refused()

    def move(self, direction: str, stride: str = "long", count: int = 1) -> Json:
        """Take 1 to 50 strides N, E, S or W (north, east, south and west also work), for a decision each. A "long"
        stride is about 4.5 tiles, a "step" 1 and a "nudge" 0.3. A stride that gets nowhere ends the walk as
        "blocked". The reply has your new position."""
        _require_up_to(_MOST_STRIDES, "count", count)
        for _ in range(count):
            before = self._world.me()
            reply = self._act("move", compass_letter(direction), stride.strip().lower()) | {"me": self.me()}
            if not reply["ok"]:
                break
            if math.dist(before, self._world.me()) < _SHORTEST_STRIDE:
                return reply | {"blocked": True}
        return reply

    def place(self, item: str, x: int, y: int, facing: str) -> Json:
        """Build a burner-mining-drill, stone-furnace, transport-belt, burner-inserter or wooden-chest at tile (x, y),
        facing N, E, S or W. A 2x2 machine also takes the tiles at x+1 and y+1. Belts and drills send items the way
        they face; an inserter picks up on that side and drops behind it. The tile must not be yours, must be within
        7 of yours, and must have its centre within 10 of you. One decision. The reply has the new row."""
        reply = self._act("place", item, x, y, compass_letter(facing))
        if reply["ok"]:
            kind, size = _KIND_AND_SIZE.get(item, ("", 0))
            built = self._entity_at(kind, x + size / 2, y + size / 2)
            reply["row"] = built.row if built else None
        return reply

    def rotate(self, row: int, reverse: bool = False) -> Json:
        """Turn a belt, inserter or drill 90 degrees clockwise, or the other way with `reverse`. One decision. The
        reply has its new facing."""
        entity = self._entity_in(row)
        reply = self._act("rotate", entity, reverse)
        if reply["ok"] and (turned := self._entity_at(entity.kind, entity.x, entity.y)):
            reply["facing"] = turned.facing
        return reply

    def give(self, row: int, item: str, amount: int) -> Json:
        """Put 1 to 200 of an item that you hold into the entity in this row. Coal becomes a machine's fuel. Each
        batch of 20, 5 or 1 is a decision. The reply says how many you still hold."""
        return self._transfer("give", row, amount, item) | self._held(item)

    def take(self, row: int, item: str, amount: int) -> Json:
        """Take 1 to 200 of an item from the entity in this row. Each batch of 20, 5 or 1 is a decision."""
        return self._transfer("take", row, amount, item) | self._held(item)

    def take_fuel(self, row: int, amount: int) -> Json:
        """Take 1 to 200 fuel from the entity in this row, apart from the piece that is burning. Each batch of 20, 5
        or 1 is a decision."""
        return self._transfer("take_fuel", row, amount)

    def mine(self, row: int) -> Json:
        """Pick up the entity in this row. One decision."""
        return self._act("mine", row)

    def inspect(self, row: int) -> Json:
        """Open a chest within 10 tiles and list its items, where `entities` gives only their total and the commonest.
        One decision. `opened` then lists them for free, until you leave its reach or open another chest."""
        reply = self._act("inspect", row)
        return reply | (self.opened() or {}) if reply["ok"] else reply

    def mine_resource(self, x: int, y: int, amount: int = 1, wait: bool = True) -> Json:
        """Mine 1 to 200 ore, coal or stone by hand, from a tile whose centre is within 2.7 tiles of you. Each batch of
        20, 5 or 1 takes a decision to start, and 4 more (2 s) for each item. It gives up after 8 decisions with no
        item. With `wait` false it only starts one batch, which goes on until it is complete or you move."""
        if not wait:
            require(amount in _BATCHES, "without wait, amount must be 1, 5 or 20")
            return self._act("mine_resource", x, y, amount)
        batches = _batches(amount)
        ores = [ore for ore in ORES if (x, y) in self._world.ore_tiles(ore)]

        def held() -> int:
            return sum(count for item, count in self._world.inventory().items() if item in ores or not ores)

        got = 0
        for batch in batches:
            before = held()
            if not (reply := self._act("mine_resource", x, y, batch))["ok"]:
                break
            arrived = self._wait_for_items(held, before, batch)
            got += arrived
            if arrived < batch:
                reply = {"ok": False, "stopped": _MINING_STOPPED}
                break
        return reply | {"got": got} | ({"item": ores if ores[1:] else ores[0]} if ores else {})

    def wait(self, count: int = 1) -> Json:
        """Do nothing for 1 to 100 decisions, of 30 ticks each."""
        _require_up_to(MOST_WAITS, "count", count)
        for _ in range(count):
            self._attempt("wait")
        return {"ok": True}

    def finish(self) -> Json:
        """Stop building, and have the next ten minutes measured and scored. One decision. Call it when the line
        stands and has fuel: no action is possible afterwards."""
        reply = self._finish()
        assert self.measurement
        return reply | {"score": _rounded(self.measurement.score)}

    def _act(self, action: str, *arguments: Any) -> Json:
        result = self._attempt(action, *arguments)
        if result.refusal:
            return {"ok": False, "refused": result.refusal}
        return {"ok": False, "failed": FAILED} if result.failed else {"ok": True}

    def _transfer(self, action: str, row: int, amount: int, *item: str) -> Json:
        batches, entity = _batches(amount), self._entity_in(row)
        for batch in batches:
            if not (reply := self._act(action, entity, *item, batch))["ok"]:
                break
        return reply

    def _held(self, item: str) -> Json:
        return {"held": self._world.inventory().get(item, 0)} if item else {}

    def _wait_for_items(self, held: Callable[[], int], before: int, wanted: int) -> int:
        """Wait until `held()` has grown by `wanted`, or has stopped growing. Returns how much it grew."""
        now, previous, idle = held(), before, 0
        for _ in range(_WAITS_PER_ITEM * wanted + _MINING_TIMEOUT):
            if now - before >= wanted or idle == _MINING_TIMEOUT:
                break
            self._attempt("wait")
            now = held()
            idle, previous = 0 if now > previous else idle + 1, now
        return max(0, now - before)

    def _entity_in(self, row: int) -> Any:
        """Rows can change between a call's actions, and the entity cannot. An empty row is for the world to refuse."""
        return next((entity for entity in self._world.entities() if entity.row == row), row)

    def _entity_at(self, kind: str, x: float, y: float) -> Any:
        there = (entity for entity in self._world.entities() if math.dist((entity.x, entity.y), (x, y)) < 0.1)
        return next((entity for entity in there if entity.kind == kind), None)


def _require_up_to(most: int, name: str, value: int) -> None:
    require(1 <= value <= most, f"{name} must be a whole number from 1 to {most}")


def _batches(amount: int) -> list[int]:
    _require_up_to(_MOST_ITEMS, "amount", amount)
    batches = []
    for size in _BATCHES:
        count, amount = divmod(amount, size)
        batches += [size] * count
    return batches


def _runs(tiles: list[tuple[int, int]]) -> list[list[int]]:
    return [[y, x, x + length - 1] for x, y, length in runs_east(tiles)]


def _entity_fields(entity: Any) -> Json:
    optional = {
        "facing": entity.facing,
        **{name: int(getattr(entity, name)) for name in ("fuel", "contents", "output")},
        **{name: getattr(entity, name) for name in ("working", "remembered")},
        "lanes": entity.kind == "transport-belt" and entity.lanes,
        **{name: _rounded(getattr(entity, name)) for name in ("shape", "held", "item", "pickup", "drop")},
    }
    always = {name: _rounded(getattr(entity, name)) for name in ("row", "kind", "x", "y")}
    return always | {name: value for name, value in optional.items() if value}


def _rounded(value: Any) -> Any:
    """Numbers to two decimals, and whole ones without ".0"."""
    if isinstance(value, tuple):
        return [_rounded(float(part)) for part in value]
    if isinstance(value, float) and (value := round(value, 2)).is_integer():
        return int(value)
    return value
