"""One scene played through tools. A baseline, a model and an MCP client all go through `Rollout.call`."""

import time

from lab.games.factory_sim.record import SceneMetrics, SeatResult, format_call, make_step
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.simulator import SceneSimulation, StartingScene
from lab.games.factory_sim.tools import TOOLS
from lab.games.factory_sim.tools.schema import InvalidCall, Json, check_call, decode_arguments, tools_of
from lab.replay.schema import Step

_DESCRIPTIONS = {task: tools_of(owner) for task, owner in TOOLS.items()}


class Rollout:
    def __init__(self, scene: StartingScene, rules: SimRules) -> None:
        self.simulation = SceneSimulation(scene, rules.decision_budget[scene.task])
        self.tools = _DESCRIPTIONS[scene.task]
        self.steps: list[Step] = []
        self.last_call_was_invalid = False
        self._tools = TOOLS[scene.task](self.simulation)
        self._max_steps = rules.max_steps

    @property
    def over(self) -> bool:
        return self._tools.measurement is not None or len(self.steps) >= self._max_steps

    def call(self, name: str, arguments: Json | str) -> Step:
        """Use a tool, with arguments that may still be JSON text. Any mistake comes back as the step's output."""
        started, was_over, problems = time.perf_counter(), self.over, self.simulation.problems
        problems.clear()
        self.last_call_was_invalid = False
        try:
            arguments = decode_arguments(arguments)
            reply = self._reply(name, check_call(self.tools, name, arguments))
            output, error = self._tools.encoder.encode(reply), isinstance(reply, dict) and reply.get("ok") is False
        except InvalidCall as invalid:
            output, error, self.last_call_was_invalid = str(invalid), True, True
        code = format_call(name, [], arguments) if isinstance(arguments, dict) else format_call(name, [arguments], {})
        if problems and problems[0] not in output:  # for whoever reads the log; the player is not told
            code += f"  # {problems[0]}"
        score = self._tools.measurement.score if self._tools.measurement else 0.0
        step = make_step(self.simulation, code, output, error or bool(problems), score)
        step.wall_ms = round((time.perf_counter() - started) * 1000)
        if not was_over:
            self.steps.append(step)
        return step

    def stop_step(self, text: str) -> Step:
        """A step that is no call, to say why the player stopped."""
        return make_step(self.simulation, "", text, error=True)

    def played(self) -> SeatResult:
        """The result so far. The score is 0 until the factory has been measured."""
        measurement = self._tools.measurement
        metrics = SceneMetrics.of(self.simulation, measurement, len(self.steps))
        return SeatResult(metrics.score, self.steps, [metrics], measurement.unreliable if measurement else None)

    def _reply(self, name: str, arguments: Json) -> object:
        if self.over and not self._tools.measurement:
            return {"ok": False, "error": f"the episode is over; it reached its limit of {self._max_steps} tool calls"}
        return self._tools(name, arguments)
