"""The table of commands, and how their errors reach the user."""

from cyclopts import App, CycloptsError, Parameter

from lab.text import say
from lab.views.cli.authoring import check, new, pack
from lab.views.cli.cache import cache
from lab.views.cli.docs import docs
from lab.views.cli.doctor import doctor
from lab.views.cli.export import export
from lab.views.cli.mcp import mcp
from lab.views.cli.report import report
from lab.views.cli.servers import servers
from lab.views.cli.serving import engine, serve
from lab.views.cli.tournaments import compare, match, run, standings, tui
from lab.views.cli.tune import tune
from lab.views.cli.verify import verify
from lab.views.cli.viewer import viewer
from lab.views.cli.why import why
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
app.command(tui, sort_key=0, usage="lab tui [CONFIG | RUN | REPLAY] [POLICY ...] [OPTIONS]")
app.command(run, sort_key=1, usage="lab run [CONFIG | RUN] [POLICY ...] [OPTIONS]")
app.command(match, sort_key=2, usage="lab match POLICY... [OPTIONS]")
app.command(compare, sort_key=3, usage="lab compare NEW OLD [OPTIONS]")
app.command(tune, sort_key=4, usage="lab tune POLICY [OPTIONS]")
app.command(standings, sort_key=5)
app.command(why, sort_key=6)
app.command(report, sort_key=7)
app.command(viewer, sort_key=8)
app.command(verify, sort_key=9)
app.command(export, sort_key=10)
app.command(new, sort_key=11)
app.command(docs, sort_key=12, usage="lab docs [NAME] [OPTIONS]")
app.command(check, sort_key=13)
app.command(pack, sort_key=14)
app.command(serve, sort_key=15)
app.command(engine, sort_key=16)
app.command(mcp, sort_key=17)
app.command(servers)
app.command(cache)
app.command(doctor, sort_key=21)


def dispatch(arguments: list[str]) -> int:
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        error.verbose = False
        say(f"lab: {error} See `{' '.join(['lab', *(error.command_chain or ())])} --help`.")
        return LabError.exit_code
    except LabError as error:
        say(f"lab: {error}")
        return error.exit_code
