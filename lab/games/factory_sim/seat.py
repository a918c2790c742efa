"""One player in a match: plays it as a model, a program or a baseline, and emits its steps."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from lab.games.factory_sim.agent import ModelPlayer
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.program.process import BuildProcess
from lab.games.factory_sim.program.run import ProgramRun
from lab.games.factory_sim.program.source import extract_program, read_program, subset_violation
from lab.games.factory_sim.record import SeatResult
from lab.games.factory_sim.replay import map_of
from lab.games.factory_sim.rollout import Rollout
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.scene_batch import FORMAT_REWARD, PlayScene, play_batch
from lab.games.factory_sim.simulator import SceneSimulation, StartingScene
from lab.policy.llm_credentials import asks_a_model
from lab.policy.redaction import Redactor, secrets_of
from lab.replay.schema import Step
from lab.replay.steps import as_event, redacted
from tournament.events import EmitGameEvent, PolicyFailed
from tournament.game import Match
from tournament.records import SeatOutcome

_WHY_NO_PROGRAM = {
    "finished": "The reply has no fenced block that defines build.",
    "truncated": "The reply was cut off before its program ended. Raise PLAYER_MAX_OUTPUT_TOKENS in the player's env.",
    "refused": "The model refused to answer.",
}


class SimSeat:
    def __init__(self, match: Match, slot: int, scenes: Sequence[StartingScene], emit: EmitGameEvent) -> None:
        self._match, self._slot, self._scenes, self._emit = match, slot, scenes, emit
        self._player, self._rules = match.players[slot], SimRules(**match.rules)
        self._redactor = Redactor(secrets_of([self._player]))
        self._agent = ModelPlayer(match, self._player, self._rules) if asks_a_model(self._player) else None
        self._steps: list[Step] = []
        self._stopped = False  # a baseline's thread cannot be cancelled, so it checks this before each scene

    async def play(self, confined: bool) -> SeatResult:
        if self._agent:
            async with self._agent as agent:
                if self._rules.mode == "tools":
                    return await self._call_tools(agent)
                return await self._write_and_run(agent, confined)
        if self._player.file:
            return self.report_all(await self._run_program(read_program(self._player), confined))
        if self._player.baseline == "idle" and self._rules.mode == "program":
            return self.report_all(self._without_play("", "There is no program.", 0.0))
        try:
            return self.report_all(await asyncio.to_thread(self._play_scenes, self._play_baseline))
        finally:
            self._stopped = True

    def report_all(self, played: SeatResult) -> SeatResult:
        """Emit every step of a finished result, and return it with secrets hidden."""
        for step in played.steps:
            self._report(step)
        if played.failure:
            last_error = max(number for number, step in enumerate(played.steps) if step.error)
            message = self._redactor.text(played.failure)
            self._emit(PolicyFailed(match=self._match.id, seat=self._slot, step=last_error, message=message))
        return replace(played, steps=self._steps)

    def outcome(self, played: SeatResult) -> SeatOutcome:
        agent = self._agent
        unanswered = agent.failure if agent else None
        return SeatOutcome(
            score=played.score,
            steps=len(played.steps),
            error_steps=sum(step.error for step in played.steps),
            fallback_steps=int(bool(unanswered)),
            unreliable=self._redactor.text(f"the model did not answer: {unanswered}")
            if unanswered
            else played.unreliable,
            usage=agent.usage if agent else None,
        )

    async def _call_tools(self, agent: ModelPlayer) -> SeatResult:
        rollout = Rollout(self._scenes[0], self._rules)
        await agent.play(rollout, lambda step: self._report(step, live=True))
        return replace(rollout.played(), steps=self._steps)

    async def _write_and_run(self, agent: ModelPlayer, confined: bool) -> SeatResult:
        reply, decision = await agent.write_program()
        if (source := extract_program(reply.text)) is None:
            played = self._without_play("", agent.failure or _WHY_NO_PROGRAM[reply.ending], 0.0)
        elif violation := subset_violation(source):
            played = self._without_play(source, f"The program was refused: {violation}", -FORMAT_REWARD)
        else:
            played = await self._run_program(source, confined)
        played.steps[0].lab.decision = decision
        return self.report_all(played)

    async def _run_program(self, source: str, confined: bool) -> SeatResult:
        process = BuildProcess(source, self._rules.program_timeout_seconds, confined)

        def play_scene(scene: StartingScene) -> tuple[SeatResult, SceneSimulation]:
            run = ProgramRun(scene, self._rules)
            return run.play(process), run.simulation

        def play_scenes() -> SeatResult:
            with process:
                return self._play_scenes(play_scene, source)

        try:
            return await asyncio.to_thread(play_scenes)
        finally:
            process.close()

    def _play_baseline(self, scene: StartingScene) -> tuple[SeatResult, SceneSimulation]:
        if self._stopped:
            raise asyncio.CancelledError
        rollout = Rollout(scene, self._rules)
        if self._player.baseline == "idle":
            rollout.call("finish", {})
        else:
            play_builder(scene.task, lambda name, arguments: rollout.call(name, arguments).output)
        return rollout.played(), rollout.simulation

    def _play_scenes(self, play_scene: PlayScene, source: str = "") -> SeatResult:
        if self._rules.mode == "program":
            return play_batch(self._scenes, play_scene, source)
        return play_scene(self._scenes[0])[0]

    def _without_play(self, source: str, reason: str, score: float) -> SeatResult:
        step = Rollout(self._scenes[0], self._rules).stop_step(reason)
        step.code, step.score = source, score
        return SeatResult(score, [step])

    def _report(self, step: Step, live: bool = False) -> None:
        """A `live` step carries its scene, so that views can show it before the replay is written."""
        step = redacted(step, self._redactor.text)
        step.step = len(self._steps)
        self._steps.append(step)
        scene = step.scene_json(**({} if step.step else {"map": map_of(self._scenes)})) if live else b""
        self._emit(as_event(step, self._match.id, self._slot, scene))
