"""What differs between a recorded step and the same step played again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from math import isclose
from typing import Any

from lab.replay.scene import SceneMachine, decode_scene
from lab.replay.schema import Step
from lab.seat import StepOutcome
from lab.seat.types import OUTPUT_LIMIT

_CONTEXT = 60  # characters of output shown on each side of the first that differs
_DIRECTIONS = {0: "north", 2: "east", 4: "south", 6: "west"}


@dataclass(frozen=True)
class Difference:
    subject: str
    recorded: str
    replayed: str


def step_differences(step: Step, outcome: StepOutcome) -> Iterator[Difference]:
    """Ticks and the character's place are left out: the league records FLE's stale idea of the latter."""
    if not _is_same_syntax_error(step, outcome):
        yield from _output(step.output[:OUTPUT_LIMIT], outcome.output)  # the league adds a note where it clips
    if step.error != outcome.error:
        yield Difference("error", str(step.error).lower(), str(outcome.error).lower())
    yield from number_difference(
        "score", step.score, outcome.score if step.lab.score is None else outcome.production_score
    )
    if step.lab.score is not None and outcome.throughput is not None:
        yield from number_difference("rate", step.lab.score, outcome.throughput)
    recorded, replayed = step.scene(), decode_scene(outcome.scene_json)
    yield from _pieces(_entities, recorded.described_entities, replayed.described_entities)
    yield from _pieces(partial(_tiles, "belt"), recorded.belts, replayed.belts)
    yield from _pieces(partial(_tiles, "pipe"), recorded.pipes, replayed.pipes)
    yield from _counts("carried", recorded.inventory, replayed.inventory)
    yield from _counts("produced", recorded.flows_output, replayed.flows_output)


def number_difference(subject: str, recorded: float, replayed: float) -> Iterator[Difference]:
    if not isclose(recorded, replayed):
        share = f" ({(replayed - recorded) / abs(recorded):+.1%})" if recorded else ""
        yield Difference(subject, f"{recorded:,.10g}", f"{replayed:,.10g}{share}")


def _is_same_syntax_error(step: Step, outcome: StepOutcome) -> bool:
    """Replays of the lab's version 0.1.0 hold the error's place as well."""
    return outcome.error and step.output.startswith("Error occurred:\n") and step.output.endswith(f"\n{outcome.output}")


def _output(recorded: str, replayed: str) -> Iterator[Difference]:
    if recorded != replayed:
        first = next(index for index, pair in enumerate(zip_longest(recorded, replayed)) if pair[0] != pair[1])
        start, end = max(0, first - _CONTEXT), first + _CONTEXT
        excerpts = (
            f"{'...' * (start > 0)}{text[start:end]}{'...' * (len(text) > end)}" for text in (recorded, replayed)
        )
        yield Difference("output", *(" ".join(excerpt.split()) or "nothing" for excerpt in excerpts))


def _entities(machines: Iterable[SceneMachine]) -> dict[str, str]:
    return {f"{it.name} at {_place((it.x, it.y))}": f"{it.status}, facing {_facing(it.direction)}" for it in machines}


def _tiles(kind: str, rows: Iterable[Sequence[float]]) -> dict[str, str]:
    return {f"{kind} at {_place(row[:2])}": f"facing {_facing(row[2])}" if row[2:] else "there" for row in rows}


def _place(coordinates: Sequence[Any]) -> str:
    return f"({', '.join(str(coordinate).removesuffix('.0') for coordinate in coordinates)})"


def _facing(direction: Any) -> str:
    return _DIRECTIONS.get(direction, str(direction))


def _pieces(in_words: Callable[[Any], dict[str, str]], recorded: object, replayed: object) -> Iterator[Difference]:
    if recorded == replayed:  # as is usual, and putting a large factory into words is slow
        return
    before, after = in_words(recorded), in_words(replayed)
    for subject in before | after:
        if before.get(subject) != after.get(subject):
            yield Difference(subject, before.get(subject, "absent"), after.get(subject, "absent"))


def _counts(verb: str, recorded: Mapping[str, float], replayed: Mapping[str, float]) -> Iterator[Difference]:
    for item in {**recorded, **replayed}:
        yield from number_difference(f"{item} {verb}", recorded.get(item, 0), replayed.get(item, 0))
