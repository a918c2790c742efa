"""`lab tui`: checks its input while the terminal can still show a plain error, then opens the app."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tournament.errors import LabError

_GAME = "lab.game.factorio:Factorio"


def open_app(files: Sequence[Path], out: Path | None, jobs: int | None, world: str | None) -> int:
    from lab.tui.app import LabApp
    from lab.tui.board import Board
    from lab.tui.replay import replay_events

    if any(file.suffix.lower() == ".json" for file in files):
        if len(files) > 1 or (out, jobs, world) != (None, None, None):
            raise LabError("A replay is opened alone, with no other file or flag.")
        app = LabApp(Board(replay_events(files[0])))
    else:
        from lab.cli.inputs import Request
        from lab.game.factorio import Factorio
        from lab.tui.launcher import Launcher
        from tournament.schedule import schedule
        from tournament.store import check_usable
        from tournament.stored import StoredRun

        request, game = Request.parse(files, out, world), Factorio()
        if request.out:
            check_usable(request.out)
        launcher = Launcher(_GAME, lambda: request.load(game), request.out, jobs)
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
