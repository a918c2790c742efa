"""Reads a game's Coworld manifest, as built or as the template in its repository."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tournament.errors import ConfigError, unknown

Json = dict[str, Any]

MAX_MANIFEST_BYTES = 10_000_000
_KEY = "game.manifest"
_PLACEHOLDER = re.compile(r"\{\{(\w+)_IMAGE\}\}")
# As in `PLAYER_PROMPT ... (up to 1200 runes)` and `"prompt": "<= 4000 chars"`.
_PROMPT_CAP = re.compile(r'(?:PLAYER_PROMPT[^\n.]{0,80}?|"prompt": ?")(?:up to|at most|<=) ?(\d[\d,]*) (?:rune|char)')


class Runnable(Struct, frozen=True):
    id: str = ""
    image: str | None = None
    run: tuple[str, ...] = ()
    env: dict[str, str] = {}

    @property
    def variables(self) -> dict[str, str]:
        """Only the league can look up a `secret://` value."""
        return {name: value for name, value in self.env.items() if not value.startswith("secret://")}


class ReplayViewer(Struct, frozen=True):
    bundle: str | None = None  # a folder beside the manifest, once the game has been built


class GameSection(Struct, frozen=True):
    name: str
    runnable: Runnable
    config_schema: Json = {}
    player_runtime: str = "platform-hosted"
    replay_viewer: ReplayViewer | None = None
    docs: Any = None
    protocols: Any = None


class Variant(Struct, frozen=True):
    id: str
    game_config: Json = {}


class Manifest(Struct, frozen=True):
    game: GameSection
    player: tuple[Runnable, ...] = ()
    variants: tuple[Variant, ...] = ()

    @property
    def prompt_cap(self) -> int | None:
        """The manifest has no key for it, so it is read from the game's guide."""
        caps = [int(cap.replace(",", "")) for text in self._guide() for cap in _PROMPT_CAP.findall(text)]
        return min(caps, default=None)

    @property
    def scripted(self) -> list[str]:
        """The values of PLAYER_SCRIPTED that its players have, or that its guide lists."""
        names = [name for player in self.player if (name := player.env.get("PLAYER_SCRIPTED"))]
        for text in self._guide():
            for choices in re.findall(r"PLAYER_SCRIPTED=([\w|-]+)", text):
                names += filter(None, choices.split("|"))
            for sentence in re.findall(r"PLAYER_SCRIPTED`? to one of([^.]*)", text):
                names += re.findall(r"`([\w-]+)`", sentence)
        return list(dict.fromkeys(names))

    def check_config(self, config: Json, where: str) -> None:
        """Raises ConfigError at a key of the table `where`."""
        from jsonschema import Draft202012Validator, SchemaError
        from jsonschema.exceptions import best_match
        from jsonschema.validators import validator_for
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        schema = self.game.config_schema
        validator = validator_for(schema, Draft202012Validator)
        try:
            validator.check_schema(schema)
            error = best_match(validator(schema, registry=Registry()).iter_errors(config))  # it fetches no $ref
        except (SchemaError, Unresolvable) as problem:
            raise ConfigError(_KEY, f"its config_schema cannot be used: {str(problem).splitlines()[0]}") from None
        if error is None:
            return
        path = [str(part) for part in error.absolute_path]
        if path[:1] in (["tokens"], ["players"]) and error.validator in ("minItems", "maxItems"):
            bound = "at least" if error.validator == "minItems" else "at most"
            raise ConfigError("game.seats", f"the manifest wants {bound} {error.validator_value} seats.")
        known = error.schema.get("properties", {}) if isinstance(error.schema, dict) else {}
        if error.validator == "additionalProperties" and isinstance(error.instance, dict):
            extra = next(key for key in error.instance if key not in known)
            raise ConfigError(".".join([where, *path, extra]), unknown("key", extra, known))
        raise ConfigError(".".join([where, *path]), f"{error.message:.300}, by the manifest's schema.")

    def _guide(self) -> Iterator[str]:
        pending = [self.game.docs, self.game.protocols]
        while pending:
            if isinstance(value := pending.pop(), str):
                yield value
            elif isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value


def read_manifest(path: Path) -> Manifest:
    try:
        status = path.stat()
        if status.st_size > MAX_MANIFEST_BYTES:
            raise ConfigError(_KEY, f"{path} is larger than the limit of {MAX_MANIFEST_BYTES:,} bytes.")
        return _parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(_KEY, f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise ConfigError(_KEY, f"{path} is not a Coworld manifest: {error}.") from None


def image_named(image: str, manifest: Path) -> str:
    """A template has `{{SERVICE_IMAGE}}` for the image of a service in the compose.yaml beside it."""
    if not (placeholder := _PLACEHOLDER.fullmatch(image)):
        return image
    import yaml

    try:
        services = yaml.safe_load(manifest.with_name("compose.yaml").read_bytes())["services"]
        images = {name.upper().replace("-", "_"): service.get("image") for name, service in services.items()}
        if found := images.get(placeholder[1]):
            return str(found)
    except (OSError, yaml.YAMLError, LookupError, TypeError, AttributeError):
        pass
    raise ConfigError(
        "game.image", f"the manifest has {image}, and no compose.yaml beside it names that. Set this key."
    )


@lru_cache(maxsize=8)
def _parse(text: str) -> Manifest:
    return msgspec.json.decode(text, type=Manifest)
