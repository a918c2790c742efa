import sys
from pathlib import Path

if __name__ == "__main__":
    # `python -m` puts the working folder first, where an author's own `players` would shadow the lab's.
    if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parent.parent:
        del sys.path[0]

    from lab.views.cli import main

    sys.exit(main())
