"""Numbers and users' text, made fit for a terminal."""

import re

from tournament.records import Fixture, Plan

# Control characters but for tab and newline, direction overrides, and what cannot be encoded.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spell out any character that a terminal would act on."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 1000 or value == round(value, 0) else f"{value:.2f}"


def percent(share: float) -> str:
    """Never rounds some to none."""
    return "0" if share == 0 else "<1%" if share < 0.01 else f"{share:.0%}"


def change(value: float) -> str:
    return "" if value == 0 else f"{'+' * (value > 0)}{number(value)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def setting(fixture: Fixture, plan: Plan) -> str:
    """What tells a match from others between the same players, if anything does."""
    parts = [fixture.task] if len(plan.references) > 1 else []
    if plan.matches[0].seed != plan.matches[-1].seed:
        parts.append(f"seed {fixture.seed}")
    return plain(", ".join(parts))
