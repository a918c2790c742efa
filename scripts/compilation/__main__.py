"""Usage: python -m scripts.compilation

Compiles this checkout's simulation, unless that is done. Exits 1 if the simulation stays interpreted.
"""

import sys

from scripts.compilation.build import BuildFailed, install_build

if __name__ == "__main__":
    try:
        install_build()
    except BuildFailed as failure:
        sys.exit(str(failure))
