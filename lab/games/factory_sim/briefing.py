"""What a model is told. The task and game notes come from factory-sim, as they do in factorio-play."""

from evolve import evaluate, mutate

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.rules import SimRules

_HOW_TO_PLAY = (
    "You control the character in a Factorio simulator, through tools. Looking is free; actions spend decisions, "
    "of which you have {budget:,}. Tools name an entity by its present `row` in entities(). {replies} When the "
    "factory is built and fuelled, call finish to have it measured and scored."
)
_REPLIES = {
    LINE: 'A reply has "ok", and either "result" or "error".',
    BELT: "A count or an amount can stand for several actions: 23 items go as 20, 1, 1 and 1, for four decisions, "
    'and mining also waits for its items. A reply is JSON. After an action, "ok" is true if all of it went through, '
    '"refused" says why a part was not allowed and cost nothing, and "failed" means that the game turned down a part '
    "that still cost its decision.",
}
_FOR_PROGRAMS_ONLY = "Returning from `build` ends the build phase at once, and so does `world.finish()`"


def tool_briefing(task: str, rules: SimRules) -> str:
    how_to_play = _HOW_TO_PLAY.format(budget=rules.decision_budget[task], replies=_REPLIES[task])
    notes = _notes(task, rules).replace(_FOR_PROGRAMS_ONLY, "`finish` ends the build phase at once")
    return "\n\n".join([how_to_play, goal(task), notes]).replace("`world.", "`").strip()


def program_briefing(task: str, rules: SimRules) -> str:
    prompt: str = mutate.system_prompt(evaluate.api_reference(task), task)
    return prompt.replace(mutate.game_notes(task), _notes(task, rules))


def goal(task: str) -> str:
    return str(mutate.task_text(task))


def _notes(task: str, rules: SimRules) -> str:
    if not rules.game_notes:
        return ""
    usual = evaluate.task_setup(task).decision_budget
    return str(mutate.game_notes(task)).replace(f"{usual:,}-decision", f"{rules.decision_budget[task]:,}-decision")
