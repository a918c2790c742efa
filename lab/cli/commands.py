"""Every command and flag. Each imports what it needs when called, so that the light ones start at once."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter
from cyclopts.validators import Number

from tournament.errors import LabError


def _version() -> str:
    from importlib.metadata import version

    return version("cogame-factorio-lab")


app = App(
    name="lab",
    help="Play, rank and debug Factorio policies on your own machine.",
    help_format="plaintext",
    version=_version,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

Out = Annotated[Path | None, Parameter(help="The run folder; the same one resumes. Default: a new one under ./runs.")]
Jobs = Annotated[
    int | None,
    Parameter(help="Matches to play at once. Default: sized to this machine.", validator=Number(gte=1)),
]
World = Annotated[str | None, Parameter(help="Where to play. Default: the config's, or embedded.")]


@app.command(sort_key=0, usage="lab tui [CONFIG | RUN | REPLAY] [POLICY.py ...] [OPTIONS]")
def tui(
    *files: Annotated[Path, Parameter(help="A config, a run folder or a replay, and .py policies to add as players.")],
    out: Out = None,
    jobs: Jobs = None,
    world: World = None,
) -> int:
    """Open the app, ready to play the baselines or a config, or on a stored run or replay."""
    from lab.cli.open_app import open_app

    return open_app(files, out, jobs, world)


@app.command(sort_key=1, usage="lab run [CONFIG | RUN] [POLICY.py ...] [OPTIONS]")
def run(
    *files: Annotated[Path, Parameter(help="A config or a run folder, and .py policies to add as players.")],
    out: Out = None,
    jobs: Jobs = None,
    world: World = None,
) -> int:
    """Play a tournament and print its standings. With no config, the baselines play."""
    from lab.cli.play import play_tournament, until_stopped

    return until_stopped(play_tournament(files, out, jobs, world))


@app.command(sort_key=2, usage="lab match POLICY... [OPTIONS]")
def match(
    *policies: Annotated[str, Parameter(help="One to four of: a baseline's name, a .py file, a dotted module.")],
    task: Annotated[str | None, Parameter(help="An FLE task key. Default: open_play.")] = None,
    steps: Annotated[int | None, Parameter(help="Steps for each seat. Default: 30.")] = None,
    seed: Annotated[int, Parameter(help="Draws the timing luck; 0 is a quiet machine.")] = 0,
    clock: Annotated[str | None, Parameter(help="league (the default), or paused while policies think.")] = None,
    world: Annotated[str | None, Parameter(help="Where to play. Default: embedded.")] = None,
    out: Annotated[
        Path | None, Parameter(help="Takes results.json and replay.json. Default: a new folder under ./runs.")
    ] = None,
    show: Annotated[
        Literal["problems", "all", "none"], Parameter(help="Which steps to print with their code and output.")
    ] = "problems",
) -> int:
    """Play one episode, with a seat for each policy, and print its steps."""
    from lab.cli.play import play_match, until_stopped

    flags = {"task": task, "steps": steps, "seed": seed, "clock": clock, "world": world}
    return until_stopped(play_match(policies, flags, out, show))


@app.command(sort_key=3)
def standings(
    run: Annotated[Path, Parameter(help="A run folder, finished or not.")],
    /,
    *,
    format: Annotated[Literal["table", "json", "csv", "markdown"], Parameter(help="How to print.")] = "table",
) -> int:
    """Print the standings of a stored run."""
    from lab.cli.standings import print_stored

    print_stored(run, format)
    return 0


@app.command(sort_key=4)
def serve() -> int:
    """Run the game server alone, set up by the COGAME_* variables of the Coworld runtime contract."""
    from lab.game.serve import main

    return main()


@app.command(sort_key=5)
def engine(
    *,
    port: Annotated[int, Parameter(help="The RCON port; 0 picks a free one.", validator=Number(gte=0, lte=65535))],
    bind: Annotated[str, Parameter(help="The address to listen on.")] = "127.0.0.1",
    password: Annotated[str, Parameter(help="The RCON password.")] = "factorio",
) -> int:
    """Serve the embedded engine over RCON, in real time, for stock FLE."""
    from lab.cli.play import until_stopped
    from lab.engine.rcon import serve

    def on_ready(bound: int) -> None:
        print(f"The embedded engine is listening on {bind}:{bound}. Ctrl-C stops it.", file=sys.stderr)

    try:
        until_stopped(serve(bind, port, password, on_ready))
    except OSError as error:
        raise LabError(f"Cannot listen on {bind}:{port}: {error.strerror}. Try another --port or --bind.") from None
    return 0


def dispatch(arguments: list[str]) -> int:
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        error.verbose = False
        return _complain(LabError(f"{error} See `lab --help`."))
    except LabError as error:
        return _complain(error)


def _complain(error: LabError) -> int:
    from lab.display.text import plain

    print(f"lab: {plain(str(error))}", file=sys.stderr)
    return error.exit_code
