"""Run while a policy's image is built. Each argument is MODULE:REQUIREMENT, and what the base image has is kept."""

import os
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        sys.exit("The base image's python3 is older than 3.11.")
    needs = [argument.split(":", 1) for argument in sys.argv[1:]]
    if missing := [requirement for module, requirement in needs if not (module and find_spec(module))]:
        os.execv(sys.executable, [sys.executable, "-m", "pip", "install", "--no-cache-dir", *missing])
