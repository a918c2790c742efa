"""The tools. Each public method is one, and its docstring is what a model reads.

A tool fills in `reply` as it goes, so a run of actions that is refused halfway still tells what it did.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.arguments import Amount, Coordinate, Direction, Json, OneOf, Row, Strides, Waits
from lab.games.factory_sim.simulator import Measurement, Refused, SceneSimulation
from lab.games.factory_sim.tiles import runs_east

_ORES = ("iron-ore", "copper-ore", "coal", "stone")
_LINE_MACHINES = ("burner-mining-drill", "stone-furnace")
_MACHINES = (*_LINE_MACHINES, "transport-belt", "burner-inserter", "wooden-chest")
_KINDS = ("mining-drill", "furnace", "transport-belt", "inserter", "container", "wall", "item-entity")

Item = Annotated[str, OneOf(*_ORES, "iron-plate", "copper-plate", "wood", *_MACHINES)]

_BLOCKED_BELOW = 0.02  # tiles in a stride
_WAITS_PER_ITEM = 4
_MINING_TIMEOUT = 8  # decisions without a new item


class Tools:
    """Those of both tasks."""

    def __init__(self, simulation: SceneSimulation) -> None:
        self._simulation = simulation
        self.reply: Json = {}
        self.verdict: Measurement | None = None

    def me(self) -> None:
        """Your position in tiles. x grows east and y grows south. Free."""
        self.reply["position"] = _short(self._simulation.position())

    def tile(self) -> None:
        """The tile you stand on. Free."""
        self.reply["tile"] = [math.floor(part) for part in self._simulation.position()]

    def inventory(self) -> None:
        """What you hold. Free."""
        self.reply["inventory"] = self._simulation.inventory()

    def ore_tiles(self, kind: Annotated[str, OneOf(*_ORES)] = "iron-ore") -> None:
        """Resource tiles within 12 tiles. While your x or y is whole, it may add a line beside the patch. Free."""
        self.reply["tiles"] = self._world.ore_tiles(kind)

    def blocked_tiles(self) -> None:
        """Water within 32 tiles, as runs [x, y, length going east]. Walls are entities. Free."""
        self.reply["runs"] = runs_east(self._world.blocked_tiles())

    def entities(self, kind: Annotated[str, OneOf("all", *_KINDS)] = "all") -> None:
        """Entities, nearest first; x and y are centres. Rows change as you move or build. Free."""
        self.reply["entities"] = [_brief(each) for each in self._world.entities() if kind in ("all", each.kind)]

    def decisions_left(self) -> None:
        """Decisions that you may still spend. Free."""
        self.reply["decisions_left"] = self._world.decisions_left()

    def last_refused(self) -> None:
        """Whether your last action was refused, and why. Free."""
        reason = self._simulation.last_refusal
        self.reply.update(last_refused=reason is not None, **({"reason": reason} if reason else {}))

    def move(
        self, direction: Direction, stride: Annotated[str, OneOf("long", "step", "nudge")] = "long", count: Strides = 1
    ) -> None:
        """Walk `count` strides, a decision each: long is 4.45 tiles, step 1.04, nudge 0.3. Stops when blocked."""
        for _ in range(count):
            before = self._simulation.position()
            self._act("move", direction, stride)
            self.me()
            if math.dist(before, self._simulation.position()) < _BLOCKED_BELOW:
                self.reply["blocked"] = True
                break

    def give(self, row: Row, item: Item, amount: Amount) -> None:
        """Put items into an entity. A decision for each lot of 20, 5 or 1."""
        self._transfer("give", amount, self._entity(row), item)

    def take(self, row: Row, item: Item, amount: Amount) -> None:
        """Take items out of an entity. A decision for each lot of 20, 5 or 1."""
        self._transfer("take", amount, self._entity(row), item)

    def mine(self, row: Row) -> None:
        """Pick an entity up, with its contents. One decision; some take a wait more to arrive."""
        self._act("mine", row)

    def wait(self, count: Waits = 1) -> None:
        """Let `count` decisions pass, half a second each."""
        for _ in range(count):
            self._act("wait")

    def finish(self) -> None:
        """End the build phase and measure the factory. Without this call you score 0."""
        self.verdict = verdict = self._simulation.verify()
        self.reply.update(score=verdict.score, success=verdict.success, verified_output=verdict.plates)

    @property
    def _world(self) -> Any:
        return self._simulation.world

    def _act(self, action: str, *arguments: Any) -> Any:
        self.reply.setdefault("ok", True)
        try:
            return self._simulation.act(action, *arguments)
        finally:
            self.decisions_left()

    def _entity(self, row: int) -> Any:
        """Resolved once, so that a run of actions stays with one entity. The world refuses a row that is none."""
        return next((each for each in self._world.entities() if each.row == row), row)

    def _place(self, item: str, x: int, y: int, facing: str) -> None:
        self._act("place", item, x, y, facing)
        half = 1 if item in _LINE_MACHINES else 0.5
        self.reply["row"] = self._simulation.row_at(x + half, y + half)

    def _transfer(self, action: str, amount: int, *arguments: Any) -> None:
        start, asked = self._simulation.items_held(), 0
        for lot in _lots(amount):
            try:
                self._act(action, *arguments, lot)
            finally:
                self.reply["moved"] = abs(self._simulation.items_held() - start)
            if self.reply["moved"] < (asked := asked + lot):
                break


class LineTools(Tools):
    def patch(self) -> None:
        """The centre of the ore patch. Free."""
        self.reply["position"] = _short(self._world.patch())

    def place(
        self, item: Annotated[str, OneOf(*_LINE_MACHINES)], x: Coordinate, y: Coordinate, facing: Direction = "N"
    ) -> None:
        """Build a machine on tiles x..x+1, y..y+1, within 5 tiles of yours, and learn its row. One decision."""
        self._place(item, x, y, facing)


class BeltTools(Tools):
    def marker(self, name: Annotated[str, OneOf("iron", "coal", "output")]) -> None:
        """The centre of a site. Free."""
        self.reply["position"] = _short(self._world.marker(name))

    def belt_lanes(self, row: Row) -> None:
        """Items on a belt's left and right lanes, or null if that row is no belt. Free."""
        self.reply["lanes"] = self._world.belt_lanes(row)

    def opened(self) -> None:
        """The chest that `inspect` opened, while it is within reach, or null. Free."""
        chest = self._world.opened()
        self.reply["opened"] = chest and {"row": chest[0], "items": chest[1]}

    def place(
        self, item: Annotated[str, OneOf(*_MACHINES)], x: Coordinate, y: Coordinate, facing: Direction = "N"
    ) -> None:
        """Build within 7 tiles of yours, and learn the new row. Drills and furnaces cover x..x+1, y..y+1. A belt
        carries toward its facing, and an inserter faces its pickup. One decision."""
        self._place(item, x, y, facing)

    def rotate(self, row: Row, reverse: bool = False) -> None:
        """Turn a belt, inserter or drill a quarter clockwise, or with `reverse` anticlockwise. One decision."""
        self._act("rotate", row, reverse)

    def take_fuel(self, row: Row, amount: Amount) -> None:
        """Take fuel out of a machine. A decision for each lot of 20, 5 or 1."""
        self._transfer("take_fuel", amount, self._entity(row))

    def inspect(self, row: Row) -> None:
        """Open a chest within 10 tiles, and list what it holds. One decision."""
        self.reply["items"] = self._act("inspect", row)

    def mine_resource(self, x: Coordinate, y: Coordinate, amount: Amount = 1, wait: bool = True) -> None:
        """Mine a resource tile within 2.7 tiles by hand, at about 4 decisions an item. With `wait` false it only
        starts mining 1, 5 or 20, for one decision, and a move stops it."""
        if not wait:
            self._act("mine_resource", x, y, amount)
            return
        start, asked = self._simulation.items_held(), 0
        for lot in _lots(amount):
            try:
                self._act("mine_resource", x, y, lot)
                self._wait_until_holding(start + (asked := asked + lot), _WAITS_PER_ITEM * lot + _MINING_TIMEOUT)
            finally:
                self.reply["mined"] = self._simulation.items_held() - start
            if self.reply["mined"] < asked:
                raise Refused("the mining stopped: an entity was on the tile, or the inventory is full")

    def _wait_until_holding(self, target: int, most_waits: int) -> None:
        held, idle = self._simulation.items_held(), 0
        for _ in range(most_waits):
            if held >= target or idle == _MINING_TIMEOUT:
                break
            self._act("wait")
            before, held = held, self._simulation.items_held()
            idle = 0 if held > before else idle + 1


TOOLS: dict[str, type[Tools]] = {LINE: LineTools, BELT: BeltTools}


def _lots(amount: int) -> Iterator[int]:
    """The amount in the only sizes that the world takes."""
    for lot in (20, 5, 1):
        count, amount = divmod(amount, lot)
        yield from [lot] * count


def _brief(entity: Any) -> Json:
    """Without the fields that hold nothing."""
    fields = {"row": entity.row, "kind": entity.kind, "x": _short(entity.x), "y": _short(entity.y)}
    if entity.kind != "wall":
        fields |= {
            key: _short(value) for key, value in vars(entity).items() if key not in fields and value and value != (0, 0)
        }
    return fields


def _short(value: Any) -> Any:
    """Three decimals tell any two positions apart."""
    if isinstance(value, tuple):
        return [_short(part) for part in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() else round(float(value), 3)
    return value
