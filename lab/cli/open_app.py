"""`lab tui`: checks its input while the terminal can still show a plain error, then opens the app."""

import sys
from collections.abc import Sequence
from pathlib import Path

from lab.cli.flags import Hosting, Overrides
from tournament.errors import LabError


def open_app(files: Sequence[Path], out: Path | None, overrides: Overrides, hosting: Hosting) -> int:
    from lab.tui.app import LabApp
    from lab.tui.board import Board
    from lab.tui.replay import replay_events

    if any(file.suffix.lower() == ".json" for file in files):
        if len(files) > 1 or (out, overrides, hosting) != (None, Overrides(), Hosting()):
            raise LabError("A replay is opened alone, with no other file or flag.")
        app = LabApp(Board(replay_events(files[0])))
    else:
        from lab.inputs import Request
        from lab.tui.launcher import Launcher
        from tournament.schedule import schedule
        from tournament.store import check_usable
        from tournament.stored import StoredRun

        request, executor = Request.parse(files, out, vars(overrides)), hosting.executor()
        game = executor.game
        if request.out:
            check_usable(request.out)
        launcher = Launcher(executor, lambda: request.load(game), request.out, hosting.jobs)
        if request.stored and not request.guests:
            # Its config is read only on resuming: a run stays readable when its policy files are gone.
            board = Board(StoredRun(request.config.parent).summary())
        else:
            board = Board.preview(schedule(request.load(game), game).plan)
        app = LabApp(board, launcher)

    if not (sys.stdin.isatty() and sys.stderr.isatty()):  # Textual draws on stderr
        raise LabError("The app needs a terminal. Without one, use `lab run` or `lab standings`.")
    app.run()
    if app.board.folder:
        print(f"The run is in {app.board.folder}", file=sys.stderr)
    return app.return_code or 0
