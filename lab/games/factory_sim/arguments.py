"""What a tool's arguments may be, and how a class of tools is described and called."""

import inspect
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import CoreSchema, core_schema

from tournament.errors import unknown

Json = dict[str, Any]

_WORDS = {"N": ("north", "up"), "E": ("east", "right"), "S": ("south", "down"), "W": ("west", "left")}
_DIRECTIONS = {word: letter for letter, words in _WORDS.items() for word in (letter.lower(), *words)}
_LONGEST_ECHO = 60  # characters of a wrong name that an error repeats


class BadCall(Exception):
    """A call named no tool, or gave it wrong arguments. It cost nothing."""


class OneOf:
    """Marks text that is one of these, in any letter case and with spaces or underscores for hyphens."""

    def __init__(self, *choices: str) -> None:
        self._choices = choices

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._settle, core_schema.str_schema())

    def __get_pydantic_json_schema__(self, *_: object) -> Json:
        return {"type": "string", "enum": list(self._choices)}

    def _settle(self, text: str) -> str:
        if (choice := text.strip().lower().replace("_", "-").replace(" ", "-")) not in self._choices:
            raise ValueError(unknown("value", text[:_LONGEST_ECHO], self._choices))
        return choice


def _direction(text: str) -> str:
    if letter := _DIRECTIONS.get(text.strip().lower()):
        return letter
    raise ValueError("must be N, E, S or W, or north, east, south or west.")


Direction = Annotated[str, AfterValidator(_direction), Field(description="N, E, S or W, or a word such as east")]
Coordinate = Annotated[int, Field(ge=-10_000, le=10_000)]
Row = Annotated[int, Field(ge=0, le=10_000, description="the entity's current row in entities()")]
Amount = Annotated[int, Field(ge=1, le=200)]
Strides = Annotated[int, Field(ge=1, le=50)]
Waits = Annotated[int, Field(ge=1, le=100)]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]

    @property
    def schema(self) -> Json:
        """Without the titles that pydantic makes up, since a model pays for each."""
        schema = self.arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]
        return schema

    def parse(self, given: object) -> Json:
        if not isinstance(given, dict):
            raise BadCall(f"{self.name}: the arguments must be a JSON object.")
        try:  # models often send null for an argument that they mean to leave out
            return vars(
                self.arguments.model_validate({key: value for key, value in given.items() if value is not None})
            )
        except ValidationError as invalid:
            problems = " ".join(map(self._explain, invalid.errors()[:5]))
            raise BadCall(f"{self.name}({', '.join(self.arguments.model_fields)}): {problems}") from None

    def _explain(self, error: Any) -> str:
        name = str(error["loc"][0])[:_LONGEST_ECHO] if error["loc"] else "an argument"
        match error["type"]:
            case "missing":
                return f"{name} is required."
            case "extra_forbidden":
                return f"there is no argument {name!r}."
            case "value_error":
                return f"{name}: {error['ctx']['error']}"
        return f"{name}: {error['msg'].replace('Input should', 'must')}."


def tools_of(kind: type) -> dict[str, Tool]:
    """A tool for each public method, described by its docstring."""
    methods = (each for each in inspect.getmembers(kind, inspect.isfunction) if not each[0].startswith("_"))
    return {name: _describe(name, method) for name, method in methods}


def find_tool(tools: dict[str, Tool], name: str) -> Tool:
    if name not in tools:
        raise BadCall(unknown("tool", name[:_LONGEST_ECHO], tools))
    return tools[name]


def _describe(name: str, method: Any) -> Tool:
    _, *parameters = inspect.signature(method).parameters.values()
    types = get_type_hints(method, include_extras=True)
    fields: Any = {
        each.name: (types[each.name], ... if each.default is each.empty else each.default) for each in parameters
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    return Tool(name, " ".join(method.__doc__.split()), arguments)
