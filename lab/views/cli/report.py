"""The `lab report` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from lab.text import plain, say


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

    from lab.views.report.save import save_report

    path = save_report(run, out, replays, say)
    print(plain(str(path)))
    if show:
        webbrowser.open(path.absolute().as_uri())
