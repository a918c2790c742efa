"""The harness's own lines on stderr."""

import sys


def log(message: str, traceback: str = "") -> None:
    # The lab reads this layout: a traceback, then the line that says what came of it.
    sys.stderr.write(f"{traceback}[harness] {message}\n")
    sys.stderr.flush()
