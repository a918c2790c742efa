"""What a model is told. The task and the mechanics are in factory-sim's words, so that results compare with others'."""

from evolve import evaluate, mutate

from lab.games.factory_sim import LINE
from lab.games.factory_sim.rules import SimRules

_HOW_TO_PLAY = (
    "You control the character in a Factorio simulator, through tools. Looking is free; actions spend decisions, "
    "of which you have {budget:,}. Read each reply: a refused action says why. When the factory is ready, call "
    "finish. Nothing is measured without it, and you then score 0."
)
_FUEL_NOTE = "- Decisions that you leave unspent pass before the measurement, with the machines burning fuel."
_FOR_PROGRAMS_ONLY = "Returning from `build`"


def tool_briefing(task: str, rules: SimRules) -> str:
    notes = [line for line in _notes(task, rules) if _FOR_PROGRAMS_ONLY not in line]
    parts = [_HOW_TO_PLAY.format(budget=rules.decision_budget[task]), goal(task), "\n".join(notes)]
    return "\n\n".join(parts).replace("`world.", "`").strip()


def program_briefing(task: str, rules: SimRules) -> str:
    prompt: str = mutate.system_prompt(evaluate.api_reference(task), task)
    return prompt.replace(mutate.game_notes(task), "\n".join(_notes(task, rules)))


def goal(task: str) -> str:
    return str(mutate.task_text(task))


def _notes(task: str, rules: SimRules) -> list[str]:
    if not rules.game_notes:
        return []
    usual = evaluate.task_setup(task).decision_budget
    notes: str = mutate.game_notes(task).replace(f"{usual:,}-decision", f"{rules.decision_budget[task]:,}-decision")
    return notes.splitlines() + [_FUEL_NOTE] * (task == LINE)
