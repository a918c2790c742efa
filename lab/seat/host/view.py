"""One moment of the world, read with FLE's own tools, and its two forms: observation and replay step."""

import json
import math
from dataclasses import dataclass
from typing import Any

from fle.commons.models.achievements import ProductionFlows
from fle.env.entities import Splitter

from lab.seat.clock import TICKS_PER_SECOND
from lab.seat.fle_engine import FleEngine
from lab.seat.host.entity_reader import EntityReader
from lab.seat.host.shown_entities import ShownEntity, rows_of
from lab.seat.patches.required.instance import LabInstance
from lab.seat.types import Snapshot
from lab.seat.world import SeatWorld

_RAW_TEXT_LIMIT = 131_072

_STATE_QUERY = (
    "/sc local at = global.agent_characters[1].position "
    'rcon.print(table.concat({at.x, at.y, global.elapsed_ticks or 0, game.tick}, " "))'
)
_LOADED_SPLITTER = (
    "A splitter has items on its left input. Unpatched FLE, which the league runs, then loops in get_entities until "
    "it is out of memory, so the league could not make this observation. Do without splitters."
)


@dataclass(frozen=True)
class WorldState:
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
        entities = ",".join([entity.json for entity in self.entities])
        return f'{{"entities": [{entities}], {json.dumps(rest)[1:]}'

    def ungrouped_entities(self) -> list[Any]:
        """FLE's models, with each group replaced by its members. They are shared, so do not change them."""
        return [member.model for entity in self.entities for member in entity.members or [entity]]

    def snapshot(self) -> Snapshot:
        rows = rows_of(self.entities)
        return {
            "tick": self.action_tick,
            "character": self.character,
            "entities": rows["entities"],
            "belts": rows["belts"],
            "pipes": rows["pipes"],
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


class WorldReader:
    """Reads the world that the instance's link leads to."""

    def __init__(self, instance: LabInstance, world: SeatWorld):
        self._instance, self._world = instance, world
        self._entities = EntityReader(instance.controllers["get_entities"])

    def read(self, with_entities: bool = True) -> WorldState:
        tools = self._instance.namespace
        try:
            entities, problems = self._read_entities() if with_entities else [], []
        except Exception as error:  # That FLE cannot describe something that was built must not cost the seat.
            entities, problems = [], [f"The observation lacks its entities: {error}"]
        if any(type(entity.model) is Splitter and any(entity.model.inventory) for entity in entities):
            problems.append(_LOADED_SPLITTER)
        x, y, action_tick, world_tick = map(float, self._instance.rcon_client.send_command(_STATE_QUERY).split())
        return WorldState(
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
        return self._entities.read(self._world.describe_entities() if isinstance(self._world, FleEngine) else None)
