"""A senseless factory with every kind of entity that the engine has, on the shore of the lab map's southern lake."""

from random import Random

from lab.engine.errors import Unsimulated
from lab.engine.geometry import DIRECTIONS, Box, centre_of, stepped
from lab.engine.prototypes import ENTITIES, ITEMS, RECIPES, TECHNOLOGIES
from lab.engine.sim.belts.entities import Splitter, UndergroundBelt
from lab.engine.sim.entities import make
from lab.engine.sim.entities.crafters import Assembler
from lab.engine.sim.entities.nature import Ground, Resource
from lab.engine.sim.entity import Building
from lab.engine.sim.placement import can_place
from lab.engine.sim.world import World

LEFT, TOP, SIDE = -11, 72, 20  # The first column is water.
AREA = Box(LEFT - 5, TOP - 12, LEFT + SIDE + 5, TOP + SIDE + 5)
STOCK = (
    "coal",
    "wood",
    "iron-ore",
    "iron-plate",
    "copper-cable",
    "firearm-magazine",
    "speed-module",
    "logistic-science-pack",
)
RECIPE_NAMES = "iron-gear-wheel", "electronic-circuit", "fill-water-barrel", "sulfur", "advanced-oil-processing"
COMMON = "transport-belt", "burner-inserter", "inserter", "burner-mining-drill", "wooden-chest", "pipe", "stone-furnace"


def _is_building(prototype):
    world = World()
    try:
        return prototype.name in ITEMS and isinstance(make(world, prototype, world.forces["player"]), Building)
    except Unsimulated:
        return False


KINDS = [name for name, prototype in ENTITIES.items() if _is_building(prototype)]


class RandomSite:
    """The same seed builds the same site in any world, and changes it in the same ways."""

    def __init__(self, world, seed):
        self.world, self.luck = world, Random(seed)
        self.force = world.forces["player"]
        for entity in world.surface.touching(AREA):
            if entity.prototype.type != "character":
                world.destroy(entity)
        self._lay_ore()
        self._build_power()
        # FLE cannot describe a pump, and then lists nothing.
        for name in sorted(set(KINDS) - {"pump"}, key=lambda name: (-ENTITIES[name].tile_width, name))[seed % 3 :: 3]:
            self.build(name)
        for _ in range(35):
            self.build(self.luck.choice(COMMON))
        self.build("underground-belt")

    def buildings(self):
        return [entity for entity in self.world.surface.touching(AREA) if isinstance(entity, Building)]

    def change(self):
        luck = self.luck
        for entity in luck.sample(self.buildings(), 6):
            if luck.random() < 0.4:
                self.world.destroy(entity)
            elif entity.prototype.tile_width == entity.prototype.tile_height:
                self.world.turn(entity, luck.choice(DIRECTIONS))
                self._stock(entity)
        for name in luck.sample(COMMON, 4):
            self.build(name)
        if luck.random() < 0.3:
            self.force.set_researched(set(TECHNOLOGIES) - {"military"})
            self.force.start_research(TECHNOLOGIES["military"])

    def empty_splitters(self):
        """Unpatched FLE never finishes listing one that holds anything."""
        for entity in self.buildings():
            if isinstance(entity, Splitter):
                for lane in entity.lanes:
                    lane.line.take(0, 1000, Ground(self.world, (0, 0)), 100)

    def build(self, name):
        luck, prototype = self.luck, ENTITIES[name]
        for _ in range(60):
            tile, direction = (LEFT + luck.randrange(SIDE), TOP + luck.randrange(SIDE)), luck.choice(DIRECTIONS)
            if self._fits(prototype, tile, direction):
                break
        else:
            return
        if prototype.type == "underground-belt":
            for is_entrance, distance in ((True, 0), (False, luck.randint(1, 4))):
                if self._fits(prototype, end := stepped(tile, direction, distance), direction):
                    belt = UndergroundBelt(self.world, prototype, self.force, is_entrance)
                    self._stock(self.world.add(belt, centre_of(end), direction))
            return
        for _ in range(luck.randint(2, 7) if prototype.type in ("transport-belt", "pipe", "wall") else 1):
            if self._fits(prototype, tile, direction):
                self._stock(self.world.create(name, centre_of(tile), direction))
            tile = stepped(tile, direction)
            direction = luck.choice([direction] * 6 + list(DIRECTIONS))

    def _fits(self, prototype, tile, direction):
        return can_place(self.world, prototype, centre_of(tile), direction, by_hand=False)

    def _stock(self, entity):
        luck = self.luck
        if isinstance(entity, Assembler) and not entity.prototype.fixed_recipe:
            recipes = [RECIPES[name] for name in RECIPE_NAMES]
            entity.set_recipe(
                luck.choice(
                    [None, *(each for each in recipes if each.category in entity.prototype.crafting_categories)]
                )
            )
        for item in luck.sample(STOCK, 4):
            entity.insert(item, luck.choice([1, 3, 50, 5000]))
        for box in entity.fluid_boxes:
            if luck.random() < 0.5 and not box.system.fluid:
                box.system.refill(box, box.fluid or "water", luck.uniform(0, box.volume))

    def _lay_ore(self):
        for x in range(LEFT + 1, LEFT + SIDE):
            for y in range(TOP, TOP + SIDE):
                name = "crude-oil" if x % 4 == y % 4 == 0 else "coal" if y < TOP + 9 else "iron-ore"
                ore = Resource(self.world, ENTITIES[name], self.world.forces["neutral"], self.luck.choice([1, 2, 900]))
                self.world.add(ore, centre_of((x, y)))

    def _build_power(self):
        """Too little, and not everywhere."""
        self.world.create("offshore-pump", (LEFT + 1.5, TOP - 1.5), 6)
        self.world.create("pipe", (LEFT + 2.5, TOP - 1.5))
        self.world.create("boiler", (LEFT + 4.5, TOP - 2)).insert("coal", self.luck.randint(1, 4))
        self.world.create("steam-engine", (LEFT + 4.5, TOP - 5.5))
        self.world.create("substation", (LEFT + 8, TOP - 2))
        self.world.create("substation", (LEFT + 8, TOP + 8))
