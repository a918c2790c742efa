"""The things that were built, and the parts of each that hold items or fluid."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from lab.engine.geometry import Box, Position, Tile
from lab.engine.prototypes import ENTITIES, FLUIDS, ITEMS, RECIPES, EntityPrototype, PipeConnection, Recipe
from lab.engine.sim.entity import footprint
from lab.engine.sim.power import FUELS
from lab.replay.scene import Scene, SceneMachine
from lab.seat.directions import converted_direction

Items = frozenset[str]

NOTHING: Items = frozenset()
ANY_ITEM, ANY_FLUID, FUEL = frozenset(ITEMS), frozenset(FLUIDS), frozenset(FUELS)
SMELTED_FROM = {each.name: each.ingredients[0].name for each in RECIPES.values() if each.category == "smelting"}
SMELTABLE = frozenset(SMELTED_FROM.values())
_MINED = frozenset(each.name for each in ENTITIES.values() if each.resource_category)
ORES = _MINED & ANY_ITEM

BELTS = "transport-belt", "underground-belt", "splitter"
PIPES = "pipe", "pipe-to-ground"
CRAFTERS = "furnace", "assembling-machine", "rocket-silo"

# A belt has two lanes, an inserter a hand, and a chest a store. A machine has what goes in and what comes out.
# Fluid goes one way through an inlet or an outlet, and both ways through a pool.
Part = Literal["left", "right", "hand", "store", "in", "out", "pool", "inlet", "outlet"]


class Placement(NamedTuple):
    """All that a layout depends on, of one piece."""

    name: str
    position: Position
    direction: int = 0  # the game's own
    recipe: str = ""  # or the ore that it mines, if that is known
    end: str = ""  # of an underground belt: "entrance" or "exit"
    reach: int = 0


@dataclass(eq=False, slots=True)
class Node:
    """A part of a piece. Where a replay leaves it open, `gives` and `takes` have all that is possible."""

    piece: "Piece"
    part: Part
    gives: Items = NOTHING
    takes: Items = NOTHING
    connections: list[PipeConnection] = field(default_factory=list)
    sources: list["Node"] = field(default_factory=list, repr=False)
    targets: list["Node"] = field(default_factory=list, repr=False)


class Piece:
    def __init__(self, placement: Placement):
        self.name, self.position, direction, recipe, self.end, self.reach = placement
        self.direction = direction % 8 // 2 * 2
        self.prototype: EntityPrototype = ENTITIES.get(self.name, ENTITIES["stone-wall"])
        self.type = self.prototype.type
        known = RECIPES.get(recipe)
        self.recipe: Recipe | None = known if known and known.category in self.prototype.crafting_categories else None
        self._ore = frozenset([recipe]) & _MINED or _MINED
        self.parts: dict[Part, Node] = {node.part: node for node in self._item_nodes()}
        self.boxes: list[Node] = self._fluid_nodes()

    def __repr__(self) -> str:
        return f"<{self.name} at {self.position}>"

    @cached_property
    def tiles(self) -> list[Tile]:
        width, height = footprint(self.prototype, self.direction)
        return Box(-width / 2, -height / 2, width / 2, height / 2).placed(self.position).tiles()

    @property
    def nodes(self) -> list[Node]:
        return [*self.parts.values(), *self.boxes]

    @property
    def lanes(self) -> list[Node]:
        return [self.parts["left"], self.parts["right"]] if self.type in BELTS else []

    def _item_nodes(self) -> list[Node]:
        fuel = FUEL if self.prototype.energy_source == "burner" else NOTHING
        recipe = self.recipe
        if self.type in BELTS:
            return [Node(self, "left"), Node(self, "right")]
        if self.type in CRAFTERS:
            is_furnace = self.type == "furnace"
            takes = SMELTABLE if is_furnace else frozenset(recipe.items_in) if recipe else ANY_ITEM
            gives = frozenset(recipe.items_out if recipe else SMELTED_FROM if is_furnace else ANY_ITEM)
            return [Node(self, "in", takes=takes | fuel), Node(self, "out", gives=gives)]
        nodes = [Node(self, "in", takes=fuel)] if fuel else []
        match self.type:
            case "inserter":
                nodes.append(Node(self, "hand"))
            case "container":
                nodes.append(Node(self, "store", takes=ANY_ITEM))
            case "lab" | "ammo-turret":
                nodes.append(Node(self, "in", takes=frozenset(self.prototype.inputs) or ANY_ITEM))
            case "mining-drill" if not self.prototype.fluid_boxes:
                nodes.append(Node(self, "out", gives=self._ore & ANY_ITEM))
        return nodes

    def _fluid_nodes(self) -> list[Node]:
        if self.recipe:
            return self._recipe_boxes(self.recipe, "input") + self._recipe_boxes(self.recipe, "output")
        nodes = []
        for box in self.prototype.fluid_boxes:
            only = frozenset([box.filter]) if box.filter else NOTHING
            if box.flow == "through":
                front, back = box.connections
                nodes += [Node(self, "inlet", connections=[back]), Node(self, "outlet", connections=[front])]
            elif box.flow == "input-output":
                nodes.append(Node(self, "pool", takes=only, connections=box.connections))
            elif box.flow == "input":
                nodes.append(Node(self, "inlet", takes=ANY_FLUID, connections=box.connections))
            else:
                gives = _MINED & ANY_FLUID if self.type == "mining-drill" else only or ANY_FLUID
                nodes.append(Node(self, "outlet", gives=gives, connections=box.connections))
        return nodes

    def _recipe_boxes(self, recipe: Recipe, flow: str) -> list[Node]:
        """A node for each fluid, with the openings that the engine's `Assembler` gives it."""
        boxes = [box for box in self.prototype.fluid_boxes if box.flow == flow]
        fluids = [each for each in (recipe.ingredients if flow == "input" else recipe.products) if each.type == "fluid"]
        nodes = []
        for index, fluid in enumerate(fluids):
            number = fluid.fluidbox_index or index + 1
            shared = boxes if len(fluids) == 1 and not fluid.fluidbox_index else boxes[number - 1 : number]
            openings, name = [each for box in shared for each in box.connections], frozenset([fluid.name])
            if flow == "input":
                nodes.append(Node(self, "inlet", takes=name, connections=openings))
            else:
                nodes.append(Node(self, "outlet", gives=name, connections=openings))
        return nodes


def placements(scene: Scene) -> tuple[Placement, ...]:
    ends = {(end.x, end.y): end for end in scene.details.undergrounds} if scene.details else {}
    return (
        *(_machine(each) for each in scene.entities if each.name != "item-on-ground"),
        *(Placement("transport-belt", (x, y), direction) for x, y, direction in scene.all_belts if (x, y) not in ends),
        *(Placement("pipe", (x, y)) for x, y in scene.all_pipes if (x, y) not in ends),
        *(
            Placement("pipe-to-ground", place, end.direction)
            if end.kind == "pipe"
            else Placement("underground-belt", place, end.direction, end=end.kind, reach=end.reach)
            for place, end in ends.items()
        ),
    )


def _machine(machine: SceneMachine) -> Placement:
    kind = ENTITIES[machine.name].type if machine.name in ENTITIES else ""
    direction = converted_direction(kind, machine.direction or 0)
    recipe = machine.details.recipe or machine.product if machine.details else ""
    return Placement(machine.name, (machine.x, machine.y), direction, recipe)
