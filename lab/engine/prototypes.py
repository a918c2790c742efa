"""The game's fixed figures, in the game's own order. Energy is in joules, and power in joules a tick."""

from functools import cached_property
from importlib.resources import files
from typing import Literal

import msgspec

from lab.engine.geometry import Box, Position


class Prototype(msgspec.Struct, eq=False, kw_only=True, dict=True):
    name: str


class Amount(Prototype):
    """An ingredient or a product."""

    amount: float
    type: Literal["item", "fluid"] = "item"
    probability: float = 1.0
    fluidbox_index: int | None = None


class Item(Prototype):
    type: str
    stack_size: int
    flags: frozenset[str] = frozenset()
    fuel_category: str | None = None
    fuel_value: float = 0.0
    rocket_launch_product: Amount | None = None
    effects: dict[str, float] = {}


class Fluid(Prototype):
    default_temperature: float
    heat_capacity: float


class Recipe(Prototype):
    energy: float  # the game's word for crafting time, in seconds
    ingredients: list[Amount]
    products: list[Amount]
    category: str = "crafting"
    enabled: bool = True
    allow_decomposition: bool = True
    items_in: dict[str, int] = {}
    items_out: dict[str, int] = {}
    chances: dict[str, float] = {}  # of each product, unless all are certain

    def __post_init__(self) -> None:
        self.items_in = {entry.name: int(entry.amount) for entry in self.ingredients if entry.type == "item"}
        self.items_out = {entry.name: int(entry.amount) for entry in self.products if entry.type == "item"}
        if any(entry.probability < 1 for entry in self.products):
            self.chances = {entry.name: entry.probability for entry in self.products}


class Technology(Prototype):
    level: int
    unit_count: int
    unit_time: float
    unit_ingredients: list[Amount]
    recipes: list[str]
    bonuses: dict[str, float]
    prerequisites: list[str] = []


class PipeConnection(msgspec.Struct):
    position: Position  # of the neighbour that it reaches, for an entity facing north
    max_underground_distance: int = 0


class FluidBoxPrototype(msgspec.Struct):
    volume: float
    flow: Literal["input", "output", "input-output", "through"]
    connections: list[PipeConnection]
    filter: str | None = None


class EntityPrototype(Prototype):
    type: str
    collision_box: tuple[Position, Position]
    collision_mask: frozenset[str]
    tile_width: int = 0
    tile_height: int = 0
    off_grid: bool = False
    two_direction_only: bool = False
    max_health: float | None = None
    mining_time: float | None = None
    mining_products: list[Amount] = []
    inventory_size: int = 0
    module_slots: int = 0
    fluid_boxes: list[FluidBoxPrototype] = []
    # Energy
    energy_source: str | None = None
    energy_usage: float = 0.0
    active_energy_usage: float = 0.0  # what a rocket silo adds while its doors or its rocket move
    drain: float = 0.0
    buffer_capacity: float = 0.0
    flow_limit: float = 0.0
    # Characters
    running_speed: float = 0.0
    reach_distance: float = 0.0
    reach_resource_distance: float = 0.0
    # Resources, and drills
    resource_category: str | None = None
    infinite_depletion_amount: int = 0
    minimum: int = 0
    normal: int = 0
    mining_speed: float = 0.0
    resource_categories: list[str] = []
    resource_searching_radius: float = 0.0
    vector_to_place_result: Position = (0, 0)
    # Crafting machines and labs
    crafting_speed: float = 0.0
    crafting_categories: list[str] = []
    turns_only_for_fluids: bool = False
    fixed_recipe: str | None = None
    rocket_parts_required: int = 0
    researching_speed: float = 0.0
    inputs: list[str] = []
    # Inserters
    rotation_speed: float = 0.0
    extension_speed: float = 0.0
    energy_per_rotation: float = 0.0
    energy_per_movement: float = 0.0
    pickup_position: Position = (0, 0)
    insert_position: Position = (0, 0)
    filter_count: int = 0
    stack: bool = False
    # Belts and poles
    belt_speed: float = 0.0
    max_distance: int = 0
    supply_area_distance: float = 0.0
    maximum_wire_distance: float = 0.0
    # Pumps, boilers and engines
    fluid: str | None = None
    pumping_speed: float = 0.0
    adjacent_tile_collision_box: tuple[Position, Position] = ((0, 0), (0, 0))
    target_temperature: float = 0.0
    maximum_temperature: float = 0.0
    fluid_usage_per_tick: float = 0.0

    def __post_init__(self) -> None:
        self.tile_width = self.tile_width or self.box.tile_width
        self.tile_height = self.tile_height or self.box.tile_height

    @cached_property
    def box(self) -> Box:
        return Box.between(*self.collision_box)


class _Data(msgspec.Struct):
    items: list[Item]
    fluids: list[Fluid]
    recipes: list[Recipe]
    technologies: list[Technology]
    entities: list[EntityPrototype]


_data = msgspec.json.decode(files("lab.engine").joinpath("prototypes.json").read_bytes(), type=_Data)

ITEMS = {item.name: item for item in _data.items}
FLUIDS = {fluid.name: fluid for fluid in _data.fluids}
RECIPES = {recipe.name: recipe for recipe in _data.recipes}
TECHNOLOGIES = {technology.name: technology for technology in _data.technologies}
ENTITIES = {entity.name: entity for entity in _data.entities}

ITEM_ORDER = {name: index for index, name in enumerate([*ITEMS, *FLUIDS])}
# Only boilers heat a fluid, so each fluid has one temperature.
TEMPERATURES = {name: fluid.default_temperature for name, fluid in FLUIDS.items()}
TEMPERATURES["steam"] = ENTITIES["boiler"].target_temperature
