"""What the model is told at each step. Its size does not grow with the factory or the episode."""

from collections import defaultdict, deque
from collections.abc import Mapping

from players import fle_helpers as H
from players.client import Json

RECENT_STEPS = 3
LATEST_LENGTH, EARLIER_LENGTH = 2000, 300  # characters of a step's code, and of its output
PLACES_SHOWN = 6  # for each kind of entity in each state
FINE = ("working", "normal", None)


class Situation:
    def __init__(self) -> None:
        self.note = ""
        self._recent: deque[tuple[int, Json]] = deque(maxlen=RECENT_STEPS)

    def describe(self, step: int, steps: int, observation: Json) -> str:
        """Call it once at each step: it remembers the program before."""
        if step:
            self._recent.append((step - 1, H.last_program(observation)))
        made = H.get_in(observation, "flows", "output", default={})
        parts = [
            f"Step {step} (the last is {steps - 1}). Score: {H.score(observation):,.0f}.",
            f"Inventory: {_amounts(H.inventory(observation))}",
            f"Produced so far: {_amounts(made)}",
            *_factory(H.entities(observation)),
            *(_step(number, program, latest=number == step - 1) for number, program in self._recent),
        ]
        if self.note:
            parts.append(f"Your note: {self.note}")
        return "\n\n".join(parts)


def _amounts(items: Mapping[str, float]) -> str:
    return ", ".join(f"{count:.0f} {item}" for item, count in sorted(items.items()) if count) or "nothing"


def _factory(entities: list[Json]) -> list[str]:
    groups: dict[tuple[str, str | None], list[Json]] = defaultdict(list)
    for entity in entities:
        groups[str(entity.get("name")), entity.get("status")].append(entity)
    running = [f"- {len(group)} {name}{_places(group)}" for (name, status), group in groups.items() if status in FINE]
    stalled = [
        f"- {len(group)} {name}, {status}{_places(group)}"
        for (name, status), group in groups.items()
        if status not in FINE
    ]
    sections = ["\n".join([title, *lines]) for title, lines in (("Running:", running), ("Stalled:", stalled)) if lines]
    return sections or ["Nothing is built yet."]


def _places(group: list[Json]) -> str:
    places = [f"({place[0]:g}, {place[1]:g})" for entity in group if (place := H.entity_position(entity))]
    if len(places) > PLACES_SHOWN:
        places[PLACES_SHOWN - 1 : -1] = ["..."]
    return f" at {' '.join(places)}" if places else ""


def _step(step: int, program: Json, latest: bool) -> str:
    if not program:
        return f"At step {step} nothing ran."
    length = LATEST_LENGTH if latest else EARLIER_LENGTH
    code, output = (shorten(str(program.get(part) or "").strip(), length) for part in ("code", "output"))
    return f"Step {step} ran:\n{code}\n{'It FAILED' if program.get('error') else 'It printed'}:\n{output or 'nothing'}"


def shorten(text: str, length: int) -> str:
    """Keeps both ends, since an error comes last."""
    return text if len(text) <= length else f"{text[: length // 2]}\n[...]\n{text[-length // 2 :]}"
