"""The `lab report` command."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number


def report(
    run: Annotated[Path, Parameter(help="A run folder, or a replay.json: the lab's or the league's.")],
    /,
    *,
    out: Annotated[Path | None, Parameter(help="The file to write. Default: RUN/report.html.")] = None,
    replays: Annotated[
        int | None,
        Parameter(help="How many replays to include. Default: up to 200, or 20 MB of them.", validator=Number(gte=0)),
    ] = None,
    show: Annotated[bool, Parameter(name="--open", help="Open it in your browser.")] = False,
) -> None:
    """Write one HTML file with a run's standings, plots and replays. It needs no network."""
    import webbrowser

    from lab.display.text import plain
    from lab.report.save import save_report

    saved = save_report(run, out, replays)
    print(plain(str(saved.path)))
    for remark in saved.remarks:
        print(plain(remark), file=sys.stderr)
    if show:
        webbrowser.open(saved.path.absolute().as_uri())
