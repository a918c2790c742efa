"""One moment of the world, read with FLE's own tools, and its two forms: observation and replay step."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fle.commons.models.achievements import ProductionFlows
from fle.env.entities import Pipe, Splitter, TransportBelt

from lab.seat.clock import TICKS_PER_SECOND
from lab.seat.patches import LabInstance
from lab.seat.patches.entity_lists import ReusingLister
from lab.seat.types import Snapshot

_RAW_TEXT_LIMIT = 131_072

_STATE_QUERY = (
    "/sc local at = global.agent_characters[1].position "
    'rcon.print(table.concat({at.x, at.y, global.elapsed_ticks or 0, game.tick}, " "))'
)
_LOADED_SPLITTER = (
    "A splitter has items on its left input. Unpatched FLE, which the league runs, then loops in get_entities until "
    "it is out of memory, so the league could not make this observation. Do without splitters."
)
_GROUP_MEMBERS = {"belt-group": "belts", "pipe-group": "pipes", "electricity-group": "poles", "wall-group": "entities"}


class ShownEntity:
    """An entity or a group, and the ways in which it is shown."""

    def __init__(self, model: Any):
        self.model = model

    @cached_property
    def json(self) -> str:
        # pydantic writes JSON itself several times faster than by way of dicts.
        return str(self.model.model_dump_json(exclude={"prototype"}, fallback=_as_text, warnings=False))

    @cached_property
    def text(self) -> str:
        return str(self.model)


@dataclass(frozen=True)
class WorldReader:
    character: dict[str, float]
    action_tick: int  # FLE's count of the ticks that actions took, which the protocol calls `tick`
    world_tick: int
    production_score: float
    flows: ProductionFlows
    inventory: dict[str, int]
    entities: list[ShownEntity]
    problems: list[str]  # why parts of it are missing

    def observation_json(
        self,
        *,
        score: float,
        speed: float,
        verification: dict[str, Any] | None,
        program: dict[str, Any] | None,
    ) -> str:
        flows = self.flows
        rest = {
            "raw_text": self._raw_text(program["output"] if program else ""),
            "inventory": self.inventory,
            "flows": {
                "input": flows.input,
                "output": flows.output,
                "crafted": dict(enumerate(flows.crafted, 1)),  # the league sends Lua's list as an object
                "harvested": flows.harvested,
            },
            "score": score,
            "game_info": {
                "tick": self.action_tick,
                "time": self.action_tick / TICKS_PER_SECOND,
                "speed": speed,
            },
            "task_verification": verification,
            "last_program": program,
            "messages": [],
        }
        entities = ",".join(entity.json for entity in self.entities)
        return f'{{"entities": [{entities}], {json.dumps(rest)[1:]}'

    def snapshot(self) -> Snapshot:
        machines, belts, pipes = [], [], []
        for entity in _ungrouped(self.entities):
            x, y, direction = entity.position.x, entity.position.y, entity.direction.value
            if isinstance(entity, TransportBelt):
                belts.append([x, y, direction])
            elif isinstance(entity, Pipe):
                pipes.append([x, y])
            else:
                size = entity.tile_dimensions
                machines.append([entity.name, x, y, direction, entity.status.value, size.tile_width, size.tile_height])
        return {
            "tick": self.action_tick,
            "character": self.character,
            "entities": sorted(machines, key=lambda row: row[1:3]),
            "belts": sorted(belts),
            "pipes": sorted(pipes),
            "inventory": self.inventory,
            "flows_output": self.flows.output,
        }

    def _raw_text(self, output: str) -> str:
        if not self.entities:
            return output
        text = f"{output}\n"
        for entity in self.entities:
            text += entity.text
            if len(text) > _RAW_TEXT_LIMIT:
                break
        return text.strip()[:_RAW_TEXT_LIMIT]


class Viewer:
    """Reads the world through the instance's present link. What it made of an unchanged entity is used again."""

    def __init__(self, instance: LabInstance):
        self._instance = instance
        self._list_entities = ReusingLister(instance.controllers["get_entities"])
        self._shown: dict[int, ShownEntity] = {}  # by the `id` of the model

    def read(self, with_entities: bool = True) -> WorldReader:
        tools = self._instance.namespace
        try:
            entities, problems = self._read_entities() if with_entities else [], []
        except Exception as error:  # That FLE cannot describe something that was built must not cost the seat.
            entities, problems = [], [f"The observation lacks its entities: {error}"]
        if any(isinstance(entity.model, Splitter) and any(entity.model.inventory) for entity in entities):
            problems.append(_LOADED_SPLITTER)
        x, y, action_tick, world_tick = map(float, self._instance.rcon_client.send_command(_STATE_QUERY).split())
        return WorldReader(
            character={"x": x, "y": y},
            action_tick=int(action_tick) if math.isfinite(action_tick) else 0,
            world_tick=int(world_tick),
            production_score=float(tools.score()[0]),
            flows=ProductionFlows.from_dict(tools._get_production_stats()),
            inventory=dict(tools.inspect_inventory().items()),
            entities=entities,
            problems=problems,
        )

    def _read_entities(self) -> list[ShownEntity]:
        known = self._shown
        self._shown = {id(model): known.get(id(model)) or ShownEntity(model) for model in self._list_entities()}
        return list(self._shown.values())


def _as_text(value: object) -> str:
    """For what pydantic cannot encode, such as the class in the `prototype` of a group's member."""
    return value.__name__ if isinstance(value, type) else str(value)


def _ungrouped(entities: list[ShownEntity]) -> Iterator[Any]:
    for entity in entities:
        members = _GROUP_MEMBERS.get(entity.model.name)
        yield from getattr(entity.model, members) if members else [entity.model]
