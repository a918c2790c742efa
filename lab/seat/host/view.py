"""One moment of the world, read with FLE's own tools, and its two forms: observation and replay step."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fle.commons.models.achievements import ProductionFlows
from fle.env.entities import Pipe, TransportBelt

from lab.seat.clock import TICKS_PER_SECOND
from lab.seat.patches import LabInstance
from lab.seat.types import Snapshot

_RAW_TEXT_LIMIT = 131_072

_STATE_QUERY = (
    "/sc local at = global.agent_characters[1].position "
    'rcon.print(table.concat({at.x, at.y, global.elapsed_ticks or 0, game.tick}, " "))'
)
_GROUP_MEMBERS = ("belts", "pipes", "poles", "entities")


@dataclass(frozen=True)
class View:
    character: dict[str, float]
    action_tick: int  # FLE's count of the ticks that actions took, which the protocol calls `tick`
    world_tick: int
    production_score: float
    flows: ProductionFlows
    inventory: dict[str, int]
    entities: list[Any]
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
        # pydantic writes the entities' JSON itself, several times faster than by way of dicts.
        entities = ",".join(
            entity.model_dump_json(exclude={"prototype"}, fallback=_as_text, warnings=False) for entity in self.entities
        )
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
            text += str(entity)
            if len(text) > _RAW_TEXT_LIMIT:
                break
        return text.strip()[:_RAW_TEXT_LIMIT]


def read_view(instance: LabInstance, with_entities: bool = True) -> View:
    """Read the world through the instance's present link."""
    tools = instance.namespace
    try:
        entities, problems = tools.get_entities() if with_entities else [], []
    except Exception as error:  # That FLE cannot describe something that was built must not cost the seat.
        entities, problems = [], [f"The observation lacks its entities: {error}"]
    x, y, action_tick, world_tick = map(float, instance.rcon_client.send_command(_STATE_QUERY).split())
    return View(
        character={"x": x, "y": y},
        action_tick=int(action_tick) if math.isfinite(action_tick) else 0,
        world_tick=int(world_tick),
        production_score=float(tools.score()[0]),
        flows=ProductionFlows.from_dict(tools._get_production_stats()),
        inventory=dict(tools.inspect_inventory().items()),
        entities=entities,
        problems=problems,
    )


def _as_text(value: object) -> str:
    """For what pydantic cannot encode, such as the class in the `prototype` of a group's member."""
    return value.__name__ if isinstance(value, type) else str(value)


def _ungrouped(entities: list[Any]) -> Iterator[Any]:
    for entity in entities:
        members = [name for name in _GROUP_MEMBERS if name in type(entity).model_fields]
        yield from getattr(entity, members[0]) if members else [entity]
