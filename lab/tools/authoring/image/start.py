"""The entry point of a packed policy. It runs the policy with the launcher that the lab itself uses."""

import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__).parent
    plan = json.loads((here / "plan.json").read_text())
    # Only the lab gives a seed. In the league `random` differs from episode to episode.
    variables = {"LAB_SEED": str(int.from_bytes(os.urandom(8))), **plan.pop("variables"), **os.environ}
    variables["PLAYER_PARAMS"] = json.dumps(plan.pop("params") | json.loads(variables.get("PLAYER_PARAMS") or "{}"))
    os.execve(sys.executable, [sys.executable, str(here / "launcher.py"), json.dumps(plan)], variables)
