"""Usage: python -m scripts.benchmarks [episodes | commands | factory | tournaments | app | toolplay]..."""

import sys
from importlib import import_module

NAMES = "episodes", "commands", "factory", "tournaments", "app", "toolplay"

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(__doc__)
    for name in sys.argv[1:] or NAMES:
        benchmark = import_module(f"scripts.benchmarks.{name}")
        print(f"# {benchmark.__doc__}", flush=True)
        benchmark.main()
