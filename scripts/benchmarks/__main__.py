"""Usage:
python -m scripts.benchmarks [authoring | factory | tournaments | tuning | app | workbench | toolplay]...
python -m scripts.benchmarks [saves | search | environment | stock]...
python -m scripts.benchmarks commands [PATTERN] [--against CHECKOUT] [--inputs FOLDER] [--repeats N]
python -m scripts.benchmarks episodes [EPISODE...] [--against CHECKOUT] [--conditions NAME] [--repeats N]
python -m scripts.benchmarks reuse [--against CHECKOUT]
"""

import os
import sys
from importlib import import_module

NAMES = (
    *("episodes", "reuse", "saves", "authoring", "commands", "factory", "tournaments", "tuning", "app", "workbench"),
    *("search", "environment", "toolplay", "stock"),
)

if __name__ == "__main__":
    os.environ["LAB_CACHE_MB"] = "0"  # Every step is simulated, unless a benchmark has a cache of its own.
    if sys.argv[1:2] in (["episodes"], ["reuse"], ["commands"]):
        sys.exit(import_module(f"scripts.benchmarks.{sys.argv[1]}").main(sys.argv[2:]))
    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(__doc__)
    for name in sys.argv[1:] or NAMES:
        benchmark = import_module(f"scripts.benchmarks.{name}")
        print(f"# {benchmark.__doc__}", flush=True)
        benchmark.main()
