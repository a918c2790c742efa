"""One scene in factory-sim. All use of that package's private state is in this module."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import fsim
from evolve import evaluate
from fsim import ffi, lib, scenes
from fsim.program_api import TASK_PROFILES, BudgetExhausted, SimBackend, World, WorldV3
from fsim.rl import RlEnv

from lab.games.factory_sim import BELT
from lab.games.factory_sim.rules import BUDGETS, Split
from lab.seat import Snapshot

BELT_TARGET = 150  # plates
_TICKS_PER_DECISION = 30
_UNITS_PER_TILE = 256

# The start of the simulator's C struct for an entity: alive, kind, two fields to skip, x, y, direction and status.
_ENTITY = struct.Struct(f"2i8x4i{ffi.sizeof('fsim_entity') - 32}x")
_SIZES = {lib.K_DRILL: 2, lib.K_FURNACE: 2}

_REJECTIONS = {
    "collision": "something is in the way, or a drill would have no ore under it",
    "out_of_reach": "walk closer",
    "no_items": "there is none of that to move",
    "no_space": "not all of it fits",
    "busy": "the character is still mining",
    "not_mineable": "that cannot be picked up",
    "invalid_target": "that entity does not allow this",
}


class BuildEnded(Exception):
    """The world takes no more actions: its decisions are spent, or it has refused 1,000."""


class ActionResult(NamedTuple):
    value: Any  # what the world's method returned
    refusal: str | None  # why the world did not pass the action to the game, which then cost no decision
    failed: bool  # whether the world says that the game did not carry it out; it misses most rejections


@dataclass(frozen=True)
class StartingScene:
    task: str
    number: int
    family: str
    blueprint: dict[str, Any]


@dataclass(frozen=True)
class Measurement:
    score: float = 0.0
    success: bool = False
    plates: int = 0
    unreliable: str | None = None  # why the score may differ from the real game's


def sample_scene(task: str, split: Split, number: int) -> StartingScene:
    if split == "holdout":
        drawn = scenes.sample(task, "test", evaluate.holdout_seed(evaluate.HOLDOUT_START_INDEX + number))
    else:
        drawn = scenes.sample(task, "train", number + (evaluate.VAL_OFFSET if split == "val" else 0))
    return StartingScene(task, number, *drawn)


@cache
def water() -> list[tuple[int, int]]:
    return list(fsim.water_tiles())


class SceneSimulation:
    def __init__(self, scene: StartingScene, budget: int) -> None:
        self.scene = scene
        self.rejections = 0  # actions that cost their decision, but that the game did not carry out
        self.problems: list[str] = []  # why actions were refused or rejected; whoever reads these clears them
        self._env = RlEnv(water())
        steps = max(budget, BUDGETS[scene.task])  # the task's own limits would cut a larger budget short
        self._env.reset(
            scene.task,
            scene.blueprint,
            action_space=TASK_PROFILES[scene.task],
            max_steps=steps,
            construction_tick_limit=steps * _TICKS_PER_DECISION,
        )
        self._state = self._env.rl.env
        slots = memoryview(ffi.buffer(self._state.main)).cast("i")  # live views of the character's inventory
        self._slot_items, self._slot_counts = slots[0::2], slots[1::2]
        self._backend = SimBackend(self._env)
        self.world: Any = (
            WorldV3(self._backend, budget, markers=scene.blueprint["public_markers"])
            if scene.task == BELT
            else World(self._backend, budget)
        )

    def attempt(self, action: str, *arguments: Any, **named: Any) -> ActionResult:
        """Call one of the world's actions."""
        world = self.world
        refusals, failures = world.refusals, world.failures
        try:
            value = getattr(world, action)(*arguments, **named)
        except (BudgetExhausted, RuntimeError) as error:
            raise BuildEnded(f"{type(error).__name__}: {error}") from None
        failed, refusal = world.failures > failures, None
        if world.refusals > refusals:
            refusal = world._trace[-1].rpartition(" -> refused (")[2][:-1]
            self.problems.append(refusal)
        elif rejection := self._rejection(failed):
            self.rejections += 1
            self.problems.append(rejection)
        return ActionResult(value, refusal, failed)

    def _rejection(self, failed: bool) -> str | None:
        """`World` reports success for most actions that the game rejects."""
        outcome = self._state.act
        if outcome.status != lib.R_REJECTED:
            return "the game cancelled it" if failed else None
        name = fsim.ERROR_NAME[outcome.error]
        return f"{name}: {_REJECTIONS.get(name, 'the game rejected it')}"

    def measure(self, finish_called: bool) -> Measurement:
        """Run the task's measurement. Unspent decisions pass first, except after `finish` on the belt task."""
        belt = self.scene.task == BELT
        if belt and finish_called and not self._backend.done and self.world.decisions_left():
            self.world.finish()
        success, plates = self._backend.finish(lambda: None)
        unreliable = (
            "a belt lies beyond the area that factory-sim has measured." if self._state.belt_delay_missing else None
        )
        return Measurement(min(1.0, plates / BELT_TARGET) if belt else float(success), success, plates, unreliable)

    def _inventory(self) -> dict[str, int]:
        """Exact counts. `World.inventory` stops at 200."""
        held: dict[str, int] = {}
        for item, count in compress(zip(self._slot_items, self._slot_counts, strict=True), self._slot_counts):
            name = fsim.ITEM_NAMES[item]
            held[name] = held.get(name, 0) + count
        return held

    def snapshot(self, east: int = 0) -> Snapshot:
        """The whole world as a replay's step shows it, moved `east` by that many tiles."""
        machines, belts = [], []
        for kind, x, y, direction, status in self._entities():
            x, y, direction = x / _UNITS_PER_TILE + east, y / _UNITS_PER_TILE, direction // 2
            if kind == lib.K_BELT:
                belts.append([x, y, direction])
            else:
                size = _SIZES.get(kind, 1)
                if fsim.KIND_NAME[kind].endswith("inserter"):  # it faces its pickup here, and its drop in a replay
                    direction = (direction + 4) % 8
                state = "normal" if kind == lib.K_WALL else fsim.STATUS_NAME.get(status, "normal")
                machines.append([fsim.KIND_NAME[kind], x, y, direction, state, size, size])
        character = self._state.char_pos
        return {
            "tick": self._state.tick,
            "character": {"x": character.x / _UNITS_PER_TILE + east, "y": character.y / _UNITS_PER_TILE},
            "entities": machines,
            "belts": belts,
            "pipes": [],
            "inventory": self._inventory(),
            "flows_output": {fsim.ITEM_NAMES[item]: made for item, made in enumerate(self._state.produced) if made},
        }

    def _entities(self) -> Iterable[list[Any]]:
        table = ffi.buffer(self._state.entities, self._state.entity_count * _ENTITY.size)
        return (fields for alive, *fields in _ENTITY.iter_unpack(table) if alive)
