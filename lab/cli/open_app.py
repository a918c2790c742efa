"""`lab tui`: checks its input while the terminal can still show a plain error, then opens the app."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from lab.cli.flags import Hosting, Overrides
from tournament.errors import LabError


def open_app(files: Sequence[Path], out: Path | None, overrides: Overrides, hosting: Hosting) -> int:
    from lab.inputs import Request
    from lab.tui.app import LabApp
    from lab.tui.files import is_replay
    from lab.tui.launcher import Launcher
    from lab.tui.replay import replay_board

    launcher = Launcher(hosting.executor(), hosting.jobs)
    if any(map(is_replay, files)):
        if len(files) > 1 or (out, overrides) != (None, Overrides()):
            raise LabError("A replay is opened alone, with no other file or setting.")
        board = replay_board(files[0])
    else:
        board = launcher.open(Request.parse(files, out, vars(overrides)))

    if not (sys.stdin.isatty() and sys.stderr.isatty()):  # Textual draws on stderr
        raise LabError("The app needs a terminal. Without one, use `lab run` or `lab standings`.")
    app = LabApp(board, launcher, confined=not hosting.unconfined)
    # A repaint makes tens of thousands of objects, and collecting after every 700 would double its time.
    gc.freeze()
    gc.set_threshold(100_000)
    app.run()
    if folder := app.cursor.board.folder:
        print(f"The run is in {folder}", file=sys.stderr)
    return app.return_code or 0
