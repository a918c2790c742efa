"""Checks a game's `[rules]` table, and words what is wrong for the person who wrote it."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tournament.errors import ConfigError, unknown

Positive = Annotated[float, Field(gt=0, le=1_000_000)]


class StrictTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=StrictTable)


def parse_table(model: type[Model], table: dict[str, Any], prefix: str = "rules.") -> Model:
    """Raises ConfigError at the first key that is wrong."""
    try:
        return model.model_validate(table)
    except ValidationError as invalid:
        # An unknown key goes first: it is usually the misspelling of one that is also reported missing.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    *parents, name = (str(part) for part in error["loc"])
    match error["type"]:
        case "extra_forbidden":
            problem = unknown("key", name, ["name"] if parents else model.model_fields)
        case "missing":
            problem = "this key is required."
        case "model_type":
            problem = 'must be an object such as {"name": "Player1"}.'
        case _:
            problem = "must " + error["msg"].partition(" should ")[2].replace(" after validation", "") + "."
    raise ConfigError(prefix + ".".join([*parents, name]), problem)
