"""A tool's JSON schema, and the checking of a call against it. Both follow what an MCP 1.x server does."""

import inspect
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

Json = dict[str, Any]


class InvalidCall(Exception):
    """A call names no tool, or does not fit the tool's schema. The message is the whole reply."""


@dataclass(frozen=True)
class Tool:
    description: str
    arguments: type[BaseModel]

    @property
    def schema(self) -> Json:
        return self.arguments.model_json_schema()


def tools_of(owner: type) -> dict[str, Tool]:
    """A tool for each public method, described by its docstring."""
    methods = inspect.getmembers(owner, inspect.isfunction)
    return {name: _describe(name, method) for name, method in methods if not name.startswith("_")}


def decode_arguments(given: Json | str) -> Json:
    """A model's arguments arrive as JSON text."""
    try:
        decoded = json.loads(given or "{}") if isinstance(given, str) else given
    except (ValueError, RecursionError) as error:
        raise InvalidCall(f"error: invalid JSON in arguments ({error})") from None
    if not isinstance(decoded, dict):
        raise InvalidCall("error: arguments must be a JSON object")
    return decoded


def check_call(tools: dict[str, Tool], name: str, given: Json) -> Json:
    """The tool's arguments, with defaults filled in and unknown ones dropped."""
    if name not in tools:
        raise InvalidCall(f"error: unknown tool {name!r}")
    model = tools[name].arguments
    not_text = {key for key, field in model.model_fields.items() if field.annotation is not str}
    try:
        return vars(model.model_validate({key: _unquoted(it) if key in not_text else it for key, it in given.items()}))
    except ValidationError as error:
        raise InvalidCall(f"Error executing tool {name}: {error}") from None


def _unquoted(value: object) -> object:
    """Models sometimes put quotes around null, a list or an object."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if not isinstance(decoded := json.loads(value), str | int | float):
                return decoded
    return value


def _describe(name: str, method: Any) -> Tool:
    _, *parameters = inspect.signature(method).parameters.values()
    fields: Any = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
    }
    return Tool(" ".join(method.__doc__.split()), create_model(f"{name}Arguments", **fields))
