"""The parts of FLE's Python that are replaced by quicker ones with the same results, on every world."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from fle.commons.models.serializable_function import SerializableFunction
from fle.env import entities
from fle.env.namespace import FactorioNamespace
from fle.env.tools import Controller, controller
from fle.env.tools.agent.get_entities.client import GetEntities
from slpp import slpp

from lab.seat.patches.fast import decoder, entity_lists, functions, models, replies

_WITH_PRIVATE_ATTRIBUTES = [kind for kind in vars(entities).values() if getattr(kind, "__private_attributes__", None)]

# Each is an owner, the name of one of its attributes, and the new value.
_REPLACEMENTS: list[tuple[Any, str, Any]] = [
    (slpp, "encode", replies.encode),
    (slpp, "decode", decoder.decode),
    (controller, "_lua2python", replies.read),
    (Controller, "clean_response", replies.clean_response),
    (GetEntities, "__call__", entity_lists.finishing(GetEntities.__call__)),
    (FactorioNamespace, "execute_node", functions.execute_node),
    (SerializableFunction, "reconstruct", staticmethod(functions.reconstruct)),
    (entities.Position, "__init__", models.position_init),
    *((kind, "model_post_init", models.post_init_for(kind)) for kind in _WITH_PRIVATE_ATTRIBUTES),
]


def install_speedups() -> ExitStack:
    """Closing the result puts back what was replaced. Raises `AttributeError` if something is not there to replace."""
    installed = ExitStack()
    for owner, name, replacement in _REPLACEMENTS:
        installed.enter_context(patch.object(owner, name, replacement))
    return installed
