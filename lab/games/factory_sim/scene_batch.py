"""Program mode: one player on a batch of scenes, with one score for them all."""

from collections.abc import Callable, Sequence

from lab.games.factory_sim.program.run import OUT_OF_TIME
from lab.games.factory_sim.record import Metrics, Played, step_on
from lab.games.factory_sim.replay import SCENE_SPACING
from lab.games.factory_sim.simulator import SceneSimulation, StartingScene

FORMAT_REWARD = 0.1  # for a program that was accepted, and against one that was refused
_MOST_TIMEOUTS = 2  # after these, the program's other scenes count as failed

PlayScene = Callable[[StartingScene], tuple[Played, SceneSimulation]]


def play_row(scenes: Sequence[StartingScene], play_scene: PlayScene, source: str) -> Played:
    """A step for each scene. The score is the share of them solved, plus the format reward."""
    row, solved, timeouts = Played(FORMAT_REWARD, []), 0, 0
    for n, scene in enumerate(scenes):
        played, simulation = play_scene(scene)
        [metrics] = played.scenes
        solved += metrics.success
        row.score = FORMAT_REWARD + solved / len(scenes)
        row.scenes.append(metrics)
        row.doubt, row.failure = row.doubt or played.doubt, played.failure or row.failure
        code = f"# scene {scene.number}, {scene.family}" + (f"\n{source}" if source and not n else "")
        lines = [*([] if metrics.success else _last_steps(played)), _summary(metrics, played.failure)]
        failed = played.failure is not None
        row.steps.append(step_on(simulation, code, "\n".join(lines), failed, row.score, east=n * SCENE_SPACING))
        timeouts += (played.failure or "").startswith(OUT_OF_TIME)
        if timeouts == _MOST_TIMEOUTS:
            break
    return row


def _summary(metrics: Metrics, failure: str | None) -> str:
    ending = "solved" if metrics.success else "not solved"
    counts = f"plates {metrics.verified_output}, decisions {metrics.decisions}"
    counts += f", refused {metrics.refusals + metrics.rejections}"
    return f"{ending}: {counts}" + (f"; {failure}" if failure else "")


def _last_steps(played: Played) -> list[str]:
    return [f"{step.code} -> {step.output}" for step in played.steps[-10:]]
