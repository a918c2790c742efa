"""Machines that turn ingredients into products: furnaces, and assemblers of all kinds."""

from math import ceil
from typing import TYPE_CHECKING, ClassVar, Final

from lab.engine.errors import GameError
from lab.engine.geometry import NORTH
from lab.engine.prototypes import RECIPES, Amount, EntityPrototype, FluidBoxPrototype, Recipe
from lab.engine.sim.fluids import EPSILON, FluidBox
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory, ReservedInventory
from lab.engine.sim.machine import FUEL_LIMIT, Producer
from lab.engine.sim.status import Status
from lab.engine.sim.time_sheet import NO_INPUT, NO_RECIPE, OUTPUT_FULL, PILED_UP

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_SWING_SECONDS: Final = 1.166  # inserters keep a machine stocked for as long as their own swing takes


class Crafter(Producer):
    def __init__(
        self, world: "World", prototype: EntityPrototype, force: Force, input: Inventory, output: Inventory
    ) -> None:
        super().__init__(world, prototype, force)
        self.input = input
        self.pickup = self.output = output
        input.on_gain, input.on_loss = self.wake_if_idle, self.wake_givers
        output.on_gain, output.on_loss = self.wake_takers, self._wake_if_backed_up
        # Ingredients go in before modules do, as a module may be one.
        self.inventories |= {
            "input": self.input,
            "output": self.output,
            "modules": self.inventories.pop("modules"),
        }
        self.recipe: Recipe | None = None
        self.crafting = False  # the ingredients are used up, and the products not yet made
        self._blocked_by: Status | None = None  # what stopped its last try to start a craft
        self.fluids_in: list[tuple[FluidBox, Amount]] = []
        self.fluids_out: list[tuple[FluidBox, Amount]] = []

    def stock_limit(self, recipe: Recipe) -> int:
        """For how many crafts inserters bring ingredients."""
        crafts = ceil(_SWING_SECONDS * self.prototype.crafting_speed / recipe.energy) + 1
        return min(max(crafts, 2), 100)

    def insert(self, item: str, count: int) -> int:
        """An ingredient may overfill its slot by the overload bonus: a furnace takes 54 ore, or 94 with all research.

        That does not hold for a script that inserts into the inventory itself.
        """
        if item not in self.input.accepts:
            return super().insert(item, count)
        held = self.input.counts.get(item, 0)
        count = min(count, self.input.capacity(item) + self.force.overload_bonus - held)
        if count <= 0 or not (held or self.input.room_for(item)):
            return 0
        self.input.add(item, count)
        return count

    def current_recipe(self) -> Recipe | None:
        return self.recipe

    def obstacle(self, recipe: Recipe | None) -> Status | None:
        """What keeps it from starting a craft."""
        if recipe is None:
            return Status.NO_RECIPE
        if self.output.counts:
            for item, count in recipe.items_out.items():
                if self.output.room_for(item) < count:
                    return Status.FULL_OUTPUT
        for box, product in self.fluids_out:
            if box.amount + product.amount > box.volume + EPSILON:
                return Status.FULL_OUTPUT
        for item, count in recipe.items_in.items():
            if self.input.counts.get(item, 0) < count:
                return Status.ITEM_INGREDIENT_SHORTAGE
        for box, ingredient in self.fluids_in:
            if box.amount < ingredient.amount - EPSILON:
                return Status.FLUID_INGREDIENT_SHORTAGE
        return None

    def activity(self) -> Status:
        return Status.WORKING if self.crafting else self.obstacle(self.current_recipe()) or Status.WORKING

    def update(self) -> None:
        if self.power.busy:
            return
        if not (recipe := self.current_recipe()):
            self.note_no_recipe()
            return
        if not self.crafting:
            self._blocked_by = self.obstacle(recipe)
            if self._blocked_by or not self.power.is_available():
                self._note_obstacle(recipe)
                return
            self._use_ingredients(recipe)
        self.work_on_cycle(60 * recipe.energy / self.prototype.crafting_speed)

    def note_no_recipe(self) -> None:
        self.time_sheet.note(NO_RECIPE)

    def has_products_piled_up(self) -> bool:
        """Whether it holds so many that inserters bring no ingredients."""
        return False

    def yield_products(self) -> None:
        assert self.recipe
        chances = self.recipe.chances
        for item, count in self.recipe.items_out.items():
            if not chances or self.world.random.random() < chances[item]:
                self.force.items.produced[item] += count
                self.store(item, count)
        for box, product in self.fluids_out:
            self.force.fluids.produced[product.name] += product.amount
            box.amount += product.amount
            box.system.settle()

    def store(self, item: str, count: int) -> None:
        self.output.add(item, count)

    def finish_cycle(self) -> None:
        self.crafting = False

    def _note_obstacle(self, recipe: Recipe) -> None:
        if self._blocked_by is Status.FULL_OUTPUT:
            self.note_idle(OUTPUT_FULL)
        else:
            self.note_idle(PILED_UP if self.has_products_piled_up() else NO_INPUT, self._missing_ingredient(recipe))

    def _missing_ingredient(self, recipe: Recipe) -> str:
        for item, count in recipe.items_in.items():
            if self.input.counts.get(item, 0) < count:
                return item
        for box, ingredient in self.fluids_in:
            if box.amount < ingredient.amount - EPSILON:
                return ingredient.name
        return ""

    def _wake_if_backed_up(self) -> None:
        if self._blocked_by is Status.FULL_OUTPUT:
            self.wake()

    def _use_ingredients(self, recipe: Recipe) -> None:
        self.recipe, self.crafting = recipe, True
        for item, count in recipe.items_in.items():
            self.force.items.consumed[item] += self.input.remove(item, count)
        for box, ingredient in self.fluids_in:
            self.force.fluids.consumed[ingredient.name] += ingredient.amount
            box.amount = max(0.0, box.amount - ingredient.amount)
            box.system.settle()


class Furnace(Crafter):
    """It takes its recipe from whatever it is given."""

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force, Inventory(1), Inventory(1))
        self._recipes = {
            recipe.ingredients[0].name: recipe
            for recipe in RECIPES.values()
            if recipe.category in prototype.crafting_categories
        }
        self._limits = {
            item: self.stock_limit(recipe) * recipe.items_in[item] for item, recipe in self._recipes.items()
        }
        self.input.accepts = self._recipes

    def current_recipe(self) -> Recipe | None:
        if self.crafting:
            return self.recipe
        for item in self.input.counts:
            if (recipe := self._recipes[item]).name in self.force.recipes:
                return recipe
        return None

    def activity(self) -> Status:
        status = super().activity()
        return Status.NO_INGREDIENTS if status in (Status.NO_RECIPE, Status.ITEM_INGREDIENT_SHORTAGE) else status

    def note_no_recipe(self) -> None:
        self.note_idle(NO_INPUT, self.recipe.ingredients[0].name if self.recipe else "")

    def wants_nothing(self) -> bool:
        for item, count in self.input.counts.items():  # the one slot, unless it is empty
            return count >= self._limits[item] and (self.fuel is None or self.fuel.total() >= FUEL_LIMIT)
        return False

    def wants(self, item: str) -> bool:
        if item not in self._limits:
            return super().wants(item)
        held = self.input.counts
        return not held or held.get(item, self._limits[item]) < self._limits[item]


class Assembler(Crafter):
    """Also a chemical plant, a refinery or a centrifuge: the prototype makes the difference."""

    turns: ClassVar[bool] = True

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        self._input_slots, self._output_slots = ReservedInventory(0), ReservedInventory(0)
        super().__init__(world, prototype, force, self._input_slots, self._output_slots)
        self.output.on_loss = self._output_taken
        self._use_recipe(RECIPES.get(prototype.fixed_recipe or ""))

    def facing(self, direction: int) -> int:
        has_pipes = self.fluid_boxes or (self.prototype.fluid_boxes and not self.prototype.turns_only_for_fluids)
        return super().facing(direction) if has_pipes else NORTH

    def set_recipe(self, recipe: Recipe | None) -> dict[str, int]:
        """Returns the items that it held."""
        if recipe and recipe.category not in self.prototype.crafting_categories:
            recipe = None
        if self.prototype.fixed_recipe:
            raise GameError("Can't set the recipe of a machine with a fixed recipe.")
        removed = self.input.counts | self.output.counts
        self.power.stop()
        self.crafting, self.progress, self.bonus_progress = False, 0.0, 0.0
        self.world.move(self, self.position, self.direction, meanwhile=lambda: self._use_recipe(recipe))
        return removed

    def has_products_piled_up(self) -> bool:
        for product, count in self.output.counts.items():  # noqa: SIM110, since a generator is slower
            if count >= self._output_limits[product]:
                return True
        return False

    def wants(self, item: str) -> bool:
        return not self.has_products_piled_up() and self.input.counts.get(item, 0) < self._input_limits.get(item, 0)

    def _output_taken(self) -> None:
        self._wake_if_backed_up()
        self.wake_givers()  # inserters bring no ingredients while products pile up
        if self._blocked_by and self.recipe and not self.crafting:
            self._note_obstacle(self.recipe)

    def _use_recipe(self, recipe: Recipe | None) -> None:
        self.recipe = recipe
        needs, yields, crafts = (recipe.items_in, recipe.items_out, self.stock_limit(recipe)) if recipe else ({}, {}, 0)
        self._input_slots.reserve(needs)
        self._output_slots.reserve(yields)
        self._input_limits = {item: min(count * crafts, self.input.capacity(item)) for item, count in needs.items()}
        self._output_limits = {item: count * crafts for item, count in yields.items()}
        self.fluids_in = self._fit_boxes("input", recipe.ingredients if recipe else [])
        self.fluids_out = self._fit_boxes("output", recipe.products if recipe else [])
        self.fluid_boxes = [box for box, _ in self.fluids_in + self.fluids_out]

    def _fit_boxes(self, flow: str, amounts: list[Amount]) -> list[tuple[FluidBox, Amount]]:
        """One box for each fluid. Unless the recipe names a box, a lone fluid gets the pipes of them all."""
        boxes = [box for box in self.prototype.fluid_boxes if box.flow == flow]
        fluids = [amount for amount in amounts if amount.type == "fluid"]
        fitted = []
        for index, fluid in enumerate(fluids):
            own = boxes[(fluid.fluidbox_index or index + 1) - 1]
            shared = boxes if len(fluids) == 1 and not fluid.fluidbox_index else [own]
            volume = 2 * fluid.amount if flow == "input" else max(own.volume, 3 * fluid.amount)
            pipes = [connection for box in shared for connection in box.connections]
            box = FluidBox(self, FluidBoxPrototype(volume, own.flow, pipes, fluid.name), self.wake_if_idle)
            fitted.append((box, fluid))
        return fitted
