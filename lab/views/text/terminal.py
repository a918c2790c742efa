"""The standard streams, for Rich."""

import signal
from contextlib import suppress

from rich.console import Console


class Terminal(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit 1, which here says that the work failed."""
        with suppress(SystemExit):
            super().on_broken_pipe()
        raise SystemExit(128 + signal.SIGPIPE)
