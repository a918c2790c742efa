"""One scene played by a program. The program is untrusted, so the lab makes each call on its behalf."""

import json
import time
from typing import Any

from evolve import evaluate
from fsim.program_api import Entity

from lab.games.factory_sim.program.process import BuildProcess
from lab.games.factory_sim.record import SceneMetrics, SeatResult, format_call, make_step
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.simulator import BuildEnded, SceneSimulation, StartingScene
from lab.process.channel import Channel, Message
from lab.replay.schema import Step

OUT_OF_TIME = "the program ran past its time limit"

_LINE_ACTIONS = {"move", "place", "give", "take", "mine", "wait"}
_ACTIONS = _LINE_ACTIONS | {"rotate", "take_fuel", "mine_resource", "inspect", "finish"}


class _EntityReference(Entity):  # type: ignore[misc]
    """An entity passed back by the program. The world finds it by row, kind and position."""

    def __init__(self, row: int, kind: str, x: float, y: float) -> None:
        super().__init__(row, kind, x, y, None, 0, 0, 0, False, False)

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.x:g}, {self.y:g}>"


class ProgramRun:
    def __init__(self, scene: StartingScene, rules: SimRules) -> None:
        self.simulation = SceneSimulation(scene, rules.decision_budget[scene.task])
        self._api = {*evaluate.api_methods(scene.task), *evaluate.COUNTERS}
        self._steps: list[Step] = []
        self._calls = 0
        self._exhausted = False

    def play(self, process: BuildProcess) -> SeatResult:
        """However the program ends, what it has built is measured."""
        channel, timed_out = process.channel(), f"{OUT_OF_TIME} of {process.seconds:g} s"
        try:
            ending = self._answer_calls(channel, process.seconds)
        except TimeoutError:
            process.end()
            ending = timed_out
        except (EOFError, OSError, ValueError):
            ending = timed_out if process.end() else "the program's process died, perhaps for want of memory"
        measurement = self.simulation.measure(finish_called=ending is None)
        failure = None if self._exhausted else ending
        result = {"score": measurement.score, "success": measurement.success, "verified_output": measurement.plates}
        output = json.dumps(result | ({"stopped": ending} if ending else {}))
        self._record("# the measurement", output, failure is not None, measurement.score)
        metrics = SceneMetrics.of(self.simulation, measurement, self._calls)
        return SeatResult(measurement.score, self._steps, [metrics], measurement.unreliable, failure)

    def _answer_calls(self, channel: Channel, seconds: float) -> str | None:
        """Serve the program until it ends. Returns its error, or None if it returned."""
        deadline = time.thread_time() + seconds  # calls run in the lab, so its processor time is limited too
        channel.send({})
        while "ended" not in (message := channel.receive()[0]):
            if time.thread_time() > deadline:
                raise TimeoutError
            channel.send(self._answer(message))
        return None if message["ended"] is None else str(message["ended"])

    def _answer(self, message: Message) -> Message:
        self._calls += 1
        try:
            given = [_unpack(value) for value in message["given"]]
            named = {key: _unpack(value) for key, value in message["named"].items()}
            return {"value": self._call(message["call"], given, named)}
        except BuildEnded as reason:
            self._exhausted = not self.simulation.world.decisions_left()
            return {"stop": str(reason)}
        except Exception as error:  # wrong arguments, which are the program's mistake
            return {"stop": f"{type(error).__name__}: {error}"}

    def _call(self, name: str, given: list[Any], named: dict[str, Any]) -> Any:
        if name not in self._api:
            raise AttributeError(f"this task's world has no {name!r}")
        if name in _ACTIONS:
            value = self.simulation.attempt(name, *given, **named).value
            refusal = self.simulation.problems.pop() if self.simulation.problems else None
            output = f"refused: {refusal}" if refusal else "ok" if value is True else json.dumps(value)
            self._record(format_call(f"world.{name}", given, named), output, refusal is not None)
            return value
        member = getattr(self.simulation.world, name)
        value = member(*given, **named) if callable(member) else member
        return [vars(each) for each in value] if name == "entities" else value

    def _record(self, code: str, output: str, error: bool, score: float = 0.0) -> None:
        self._steps.append(make_step(self.simulation, code, output, error, score))


def _unpack(value: Any) -> Any:
    return _EntityReference(*value["entity"]) if isinstance(value, dict) and "entity" in value else value
