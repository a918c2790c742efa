"""The parts of FLE's Python that are replaced by quicker ones with the same results, on every world."""

from typing import Any

from fle.commons.models.serializable_function import SerializableFunction
from fle.env import entities, namespace
from fle.env.tools import Controller, controller
from fle.env.tools.agent.get_entities.client import GetEntities
from slpp import slpp

from lab.seat.patches import cleaner, compiling, decoder, entity_lists, functions, models, replies

_WITH_PRIVATE_ATTRIBUTES = [kind for kind in vars(entities).values() if getattr(kind, "__private_attributes__", None)]

# Each is an owner, the name of one of its attributes, and the new value.
REPLACEMENTS: list[tuple[Any, str, Any]] = [
    (slpp, "encode", replies.encode),
    (slpp, "decode", decoder.decode),
    (controller, "_lua2python", replies.read),
    (Controller, "clean_response", cleaner.clean_response),
    (GetEntities, "__call__", entity_lists.finishing(GetEntities.__call__)),
    (namespace, "compile", compiling.compile_once),
    (SerializableFunction, "__call__", functions.call),
    (entities.Position, "__init__", models.position_init),
    (entities.Inventory, "__deepcopy__", models.inventory_deepcopy),
    (entities.ElectricityPole, "__eq__", models.pole_eq),
    *((kind, "model_post_init", models.post_init_for(kind)) for kind in _WITH_PRIVATE_ATTRIBUTES),
]
# What they replace, for the tests that compare the two. None where the owner had nothing of its own.
ORIGINALS = [(owner, name, vars(owner).get(name)) for owner, name, _ in REPLACEMENTS]


def install_speedups() -> None:
    for owner, name, replacement in REPLACEMENTS:
        setattr(owner, name, replacement)
