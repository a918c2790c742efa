"""The `lab` command."""

import gc
import io
import os
import signal
import sys


def main() -> int:
    """Run the command in sys.argv and return its exit code."""
    gc.set_threshold(20_000)  # Imports, replays and syntax trees make many objects, and little garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, for names outside the locale
    try:
        from lab.views.cli.commands import dispatch

        code = dispatch(sys.argv[1:])
        print(end="", flush=True)  # unlike sys.stdout.flush(), this allows for a closed stdout
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        _drop_output()
        return 128 + signal.SIGPIPE
    except OSError as error:  # such as a full disk, or a folder that is forbidden or gone
        from lab.text import say

        _drop_output()
        say(f"lab: {error.filename}: {error.strerror}." if error.filename else f"lab: {error.strerror or error}.")
        return 2
    return code


def _drop_output() -> None:
    """Python would otherwise complain again on its last flush."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
