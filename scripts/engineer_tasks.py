"""Measure the engineer baseline on throughput tasks, and print the table of docs/reference/engineer.md.

    python scripts/engineer_tasks.py [--seed N] [TASK...]

Each task is played once and scored twice: as usual, and after ten more game minutes in which nothing is touched.
"""

import argparse

from lab.api import Lab
from lab.seat.tasks import THROUGHPUT_TASK_KEYS
from players.engineer_player import EngineerPolicy


def measure(lab: Lab, task: str, seed: int) -> list[float]:
    with lab.world(task=task, seed=seed) as world:
        policy = EngineerPolicy()
        policy.on_welcome(world.welcome)
        for step in range(world.welcome["max_steps"]):
            world.run(policy.program(step, world.observation))
        usual = world.final_score()
        world.run("sleep(300)")
        mean = world.run("sleep(300)").score
        return [usual, world.final_score(), mean, sum(bool(step.error or step.warnings) for step in world.steps)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=THROUGHPUT_TASK_KEYS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Task | Score | Ten minutes later | Mean of minutes 6 to 10 | Steps with an error or warning |")
    print("|---|---|---|---|---|")
    with Lab() as lab:
        for task in arguments.tasks:
            figures = " | ".join(f"{round(figure, 1):,g}" for figure in measure(lab, task, arguments.seed))
            print(f"| `{task}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
