"""Usage: python -m scripts.benchmarks [commands | factory | tournaments | app | toolplay]...
python -m scripts.benchmarks episodes [EPISODE...] [--against CHECKOUT] [--repeats N]
"""

import sys
from importlib import import_module

NAMES = "episodes", "commands", "factory", "tournaments", "app", "toolplay"

if __name__ == "__main__":
    if sys.argv[1:2] == ["episodes"]:
        sys.exit(import_module("scripts.benchmarks.episodes").main(sys.argv[2:]))
    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(__doc__)
    for name in sys.argv[1:] or NAMES:
        benchmark = import_module(f"scripts.benchmarks.{name}")
        print(f"# {benchmark.__doc__}", flush=True)
        benchmark.main()
