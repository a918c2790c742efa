"""One scene played through tools. Every kind of player, be it a script, a model or an MCP client, calls `call`."""

import json
import time

from lab.games.factory_sim.arguments import BadCall, Json, find_tool, tools_of
from lab.games.factory_sim.record import Metrics, Played, spell_call, step_on
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.simulator import OutOfDecisions, Refused, SceneSimulation, StartingScene
from lab.games.factory_sim.tools import TOOLS
from lab.replay.schema import Step

_DESCRIBED = {task: tools_of(kind) for task, kind in TOOLS.items()}
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Rollout:
    def __init__(self, scene: StartingScene, rules: SimRules) -> None:
        self.simulation = SceneSimulation(scene, rules.decision_budget[scene.task])
        self.tools = _DESCRIBED[scene.task]
        self.steps: list[Step] = []
        self._hands = TOOLS[scene.task](self.simulation)
        self._max_steps = rules.max_steps

    @property
    def over(self) -> bool:
        return self._hands.verdict is not None or len(self.steps) >= self._max_steps

    def call(self, name: str, arguments: object) -> Step:
        """Use a tool. Whatever is wrong with the call comes back as the step's output, and never raises."""
        started = time.perf_counter()
        counts = not self.over
        reply = self._reply(name, arguments) if counts else self._too_late()
        code = spell_call(name, [], arguments) if isinstance(arguments, dict) else spell_call(name, [arguments], {})
        score = self._hands.verdict.score if self._hands.verdict else 0.0
        error = reply.get("ok") is False
        step = step_on(self.simulation, code, _compact(reply), error, score)
        step.wall_ms = round((time.perf_counter() - started) * 1000)
        if counts:
            self.steps.append(step)
        return step

    def remark(self, text: str) -> Step:
        """A step that is no call, to say why the player stopped."""
        return step_on(self.simulation, "", text, error=True)

    def played(self) -> Played:
        """As things stand. Without `finish` nothing was verified, so the score is 0."""
        verdict = self._hands.verdict
        metrics = Metrics.of(self.simulation, verdict, len(self.steps))
        return Played(metrics.score, self.steps, [metrics], verdict.doubt if verdict else None)

    def _reply(self, name: str, arguments: object) -> Json:
        reply = self._hands.reply = {}
        try:
            parsed = find_tool(self.tools, name).parse(arguments)
            getattr(self._hands, name)(**parsed)
        except BadCall as problem:
            reply.update(ok=False, error=str(problem))
        except OutOfDecisions as reason:
            reply.update(ok=False, refused=f"{reason}: call finish")
        except Refused as reason:
            reply.update(ok=False, refused=str(reason))
        return reply

    def _too_late(self) -> Json:
        cause = "finish was called" if self._hands.verdict else f"it reached its limit of {self._max_steps} tool calls"
        return {"ok": False, "error": f"This rollout is over: {cause}."}
