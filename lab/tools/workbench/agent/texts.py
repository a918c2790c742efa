"""What an MCP client's model reads."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

from lab.games.factorio.config import Rules
from lab.replay.output import beside, readable
from lab.replay.scene import decode_scene
from lab.replay.stalls import stalls
from lab.seat import FinalOutcome
from lab.text import number, plain
from lab.tools.reference import Page
from lab.tools.workbench.world import LiveWorld

_MOST_PAGES, _MOST_PLACES = 20, 5
_RULES = """\
You play Factorio by writing Python programs against the Factorio Learning Environment's API, one a step.
{task}

- You have {steps} steps. `run_program` plays one, and the episode is scored after the last, or at `finish`.
- The game's functions, Prototype, Resource, Direction and Position are in scope. `reference` describes them: begin \
with `tools`, `prices` and `map`.
- Variables and functions are kept between steps, unless their names start with an underscore.
- A program stops at its first error, or after {game_seconds:g} game seconds. What it did until then stays done.
- Machines work only while a program lets game time pass, as `sleep(60)` does. The world waits while you think.
- Walk to within 10 tiles of a place before you build there. x grows to the east, and y to the south.

You start with {inventory}."""


def briefing(world: LiveWorld, rules: Rules) -> str:
    task = world.briefing
    return _RULES.format(
        task=" ".join(filter(None, ["Your task:", task.goal_description, task.agent_instructions])),
        steps=rules.max_steps,
        game_seconds=rules.program_timeout_seconds * rules.game_speed,
        inventory=_amounts(task.starting_inventory),
    )


def step(world: LiveWorld, rules: Rules) -> str:
    """The latest step, and the world after it in a few lines."""
    outcome, scene = world.latest, decode_scene(world.latest.scene_json)
    left = rules.max_steps - len(world.turns)
    stalled = [
        f"- {len(stall.machines)} {stall.name}, {stall.reason.words}, as at "
        + " ".join(f"({machine.x:g}, {machine.y:g})" for machine in stall.machines[:_MOST_PLACES])
        for stall in stalls(scene)
    ]
    parts = [
        f"Step {len(world.turns) - 1} {'failed' if outcome.error else 'ran'}. Score: {number(outcome.score)}. "
        f"Steps left: {left}.",
        f"Output:\n{readable(beside(outcome.traceback, outcome.output)) or '(none)'}",
        outcome.traceback,
        *(f"Warning: {warning}" for warning in outcome.warnings),
        f"Inventory: {_amounts(scene.inventory)}",
        f"Built: {_amounts(Counter(machine.name for machine in scene.entities))}",
        f"Produced so far: {_amounts(scene.flows_output)}",
        "\n".join(["Stalled:", *stalled]) if stalled else "",
    ]
    return plain("\n\n".join(filter(None, parts)))


def observation(world: LiveWorld, rules: Rules) -> str:
    """With the briefing, for a client that shows its model no instructions."""
    place = f"Steps played: {len(world.turns)}. Score: {number(world.latest.score)}."
    return plain(f"{briefing(world, rules)}\n\n{place}\n\n{json.loads(world.observation_json)['raw_text']}")


def ending(final: FinalOutcome) -> str:
    return "\n".join([f"The episode is over. Final score: {number(final.score)}.", *final.warnings])


def search_results(pages: Sequence[Page]) -> str:
    found = [f"- {page.name} ({page.kind}): {page.summary}" for page in pages[:_MOST_PAGES]]
    return "\n".join(["No page has that name. These are the nearest:", *found])


def _amounts(items: Mapping[str, float]) -> str:
    return ", ".join(f"{count:,.0f} {item}" for item, count in sorted(items.items()) if count) or "nothing"
