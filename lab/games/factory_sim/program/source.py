"""Where a program comes from, and whether it keeps to factory-sim's subset of Python."""

from evolve import sandbox

from tournament.config.model import Player
from tournament.errors import ConfigError

_MOST_BYTES = 4 * sandbox.MAX_CHARS + 4


def subset_violation(source: str) -> str | None:
    try:
        sandbox.check(source)
    except sandbox.SandboxError as error:
        return str(error)
    return None


def read_program(player: Player) -> str:
    """Raises ConfigError unless the player's file is a program that can be played."""
    file, key = player.file, f"players.{player.name}.file"
    assert file
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise ConfigError(key, f"{file} is too long: a program may have {sandbox.MAX_CHARS:,} characters.")
        source = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(key, f"cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(key, f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    if violation := subset_violation(source):
        fix = "On this task a file is a `def build(world)` program, without imports: see docs/reference/toolplay.md."
        raise ConfigError(key, f"{file}: {violation.rstrip('.')}. {fix}")
    return source


def extract_program(reply: str) -> str | None:
    """The last fenced block of a model's reply that defines `build`."""
    from evolve.llm import extract_code

    source: str | None = extract_code(reply)
    return source
