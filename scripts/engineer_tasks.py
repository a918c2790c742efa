"""Measure the engineer baseline on throughput tasks, and print the table of docs/reference/engineer.md.

    python scripts/engineer_tasks.py [TASK...]

Each task is played twice by `lab match`: as usual, and with ten more game minutes in which nothing is touched.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lab.seat.tasks import THROUGHPUT_TASK_KEYS

STEPS = 30
UNATTENDED = f"""\
from players.client import main_for
from players.engineer_player import EngineerPolicy

class Unattended(EngineerPolicy):
    def program(self, step, observation):
        return super().program(step, observation) if step < {STEPS} else "sleep(300)"

main_for(Unattended)
"""


def play(policy: str, task: str, steps: int, out: Path) -> Any:
    """The match's replay."""
    command = [Path(sys.executable).with_name("lab"), "match", policy, "--task", task, "--steps", str(steps)]
    match = subprocess.run([*map(str, command), "--out", str(out)], capture_output=True, text=True)
    if match.returncode:
        sys.exit(match.stderr)
    return json.loads((out / "replay.json").read_text())


def measure(task: str, folder: Path) -> str:
    wrapper = folder / "unattended.py"
    wrapper.write_text(UNATTENDED)
    usual = play("players.engineer_player", task, STEPS, folder / "usual")["result"]
    later = play(str(wrapper), task, STEPS + 2, folder / "later")
    last_five_minutes = later["seats"][0]["steps"][-1]["score"]
    errors = usual["error_steps"][0] + later["result"]["error_steps"][0]
    figures = [usual["scores"][0], later["result"]["scores"][0], last_five_minutes, errors]
    return f"| `{task}` | {' | '.join(f'{round(figure, 1):,g}' for figure in figures)} |"


def main() -> None:
    print("| Task | Score | Score ten minutes later | Mean of minutes 6 to 10 | Error steps |\n|---|---|---|---|---|")
    for task in sys.argv[1:] or THROUGHPUT_TASK_KEYS:
        with TemporaryDirectory() as folder:
            print(measure(task, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
