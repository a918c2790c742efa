"""Program mode: one player on a batch of scenes, with one score for them all."""

from collections.abc import Callable, Sequence

from lab.games.factory_sim.program.run import OUT_OF_TIME
from lab.games.factory_sim.record import SceneMetrics, SeatResult, make_step
from lab.games.factory_sim.replay import SCENE_SPACING
from lab.games.factory_sim.simulator import SceneSimulation, StartingScene

FORMAT_REWARD = 0.1  # for a program that was accepted, and against one that was refused
_MOST_TIMEOUTS = 2  # after these, the program's other scenes count as failed

PlayScene = Callable[[StartingScene], tuple[SeatResult, SceneSimulation]]


def play_batch(scenes: Sequence[StartingScene], play_scene: PlayScene, source: str) -> SeatResult:
    """A step for each scene. The score is the share of them solved, plus the format reward."""
    batch, solved, timeouts = SeatResult(FORMAT_REWARD, []), 0, 0
    for n, scene in enumerate(scenes):
        played, simulation = play_scene(scene)
        [metrics] = played.scenes
        solved += metrics.success
        batch.score = FORMAT_REWARD + solved / len(scenes)
        batch.scenes.append(metrics)
        batch.unreliable, batch.failure = batch.unreliable or played.unreliable, played.failure or batch.failure
        code = f"# scene {scene.number}, {scene.family}" + (f"\n{source}" if source and not n else "")
        lines = [*([] if metrics.success else _last_steps(played)), _summary(metrics, played.failure)]
        failed = played.failure is not None
        batch.steps.append(make_step(simulation, code, "\n".join(lines), failed, batch.score, east=n * SCENE_SPACING))
        timeouts += (played.failure or "").startswith(OUT_OF_TIME)
        if timeouts == _MOST_TIMEOUTS:
            break
    return batch


def _summary(metrics: SceneMetrics, failure: str | None) -> str:
    ending = "solved" if metrics.success else "not solved"
    counts = f"plates {metrics.verified_output}, decisions {metrics.decisions}"
    counts += f", refused {metrics.refusals + metrics.rejections}"
    return f"{ending}: {counts}" + (f"; {failure}" if failure else "")


def _last_steps(played: SeatResult) -> list[str]:
    return [f"{step.code} -> {step.output}" for step in played.steps[-10:]]
