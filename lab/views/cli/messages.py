"""Plain lines on stderr, for commands that draw no progress."""

import sys


def say(line: str) -> None:
    from lab.text import plain

    print(plain(line), file=sys.stderr, flush=True)
