"""The commands that play and rank policies. Each imports what it needs when called, so that `lab` starts at once."""

# ruff: noqa: B008 (the groups of flags are frozen)

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from lab.views.cli.flags import ExecutorFlags, Fresh, HostedConfig, MatchFlags, Out, Overrides, Unconfined

_POLICY = "a baseline's name, a .py file, a dotted module, image:TAG or prompt:TEXT"
_GUESTS = "players to add: .py files, baselines, image:TAG or prompt:TEXT"


def tui(
    *inputs: Annotated[str, Parameter(help=f"A config, a run folder or a replay, and {_GUESTS}.")],
    watch: Annotated[bool, Parameter(help="Play at once, and again whenever a policy or the config is saved.")] = False,
    out: Out = None,
    overrides: Overrides = Overrides(),
    hosting: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Open the app, ready to play the baselines or a config, or on a stored run or replay."""
    from lab.views.cli.open_app import open_app

    return open_app(inputs, out, overrides, hosting, watch)


def run(
    *inputs: Annotated[str, Parameter(help=f"A config or a run folder, and {_GUESTS}.")],
    out: Out = None,
    overrides: Overrides = Overrides(),
    hosting: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Play a tournament and print its standings. With no config, the baselines play."""
    from lab.views.cli.play import play_tournament, until_stopped

    return until_stopped(play_tournament(inputs, out, vars(overrides), hosting))


def match(
    *policies: Annotated[str, Parameter(help=f"One to four of: {_POLICY}.")],
    setting: MatchFlags = MatchFlags(),
    seed: Annotated[int, Parameter(help="Draws the timing luck; 0 is a quiet machine.")] = 0,
    out: Annotated[
        Path | None, Parameter(help="Takes results.json and replay.json. Default: a new folder under ./runs.")
    ] = None,
    show: Annotated[
        Literal["problems", "all", "none"], Parameter(help="Which steps to print with their code and output.")
    ] = "problems",
    unconfined: Unconfined = False,
    fresh: Fresh = False,
) -> int:
    """Play one episode, with a seat for each policy, and print its steps."""
    from lab.views.cli.play import play_match, until_stopped

    flags = {**vars(setting), "seed": seed}
    return until_stopped(play_match(policies, out, flags, ExecutorFlags(unconfined=unconfined, fresh=fresh), show))


def compare(
    new: Annotated[str, Parameter(help=f"The policy to judge: {_POLICY}.")],
    old: Annotated[str, Parameter(help="The policy to judge it against.")],
    /,
    *,
    require: Annotated[
        Literal["not-worse", "better"] | None,
        Parameter(help="Make it a gate: what exit code 0 takes, on enough seeds to meet a failure on one in ten."),
    ] = None,
    max_pairs: Annotated[int, Parameter(help="Say undecided after this many seeds.")] = 100,
    alpha: Annotated[float, Parameter(help="The chance of a false verdict that you accept.")] = 0.05,
    config: HostedConfig = None,
    setting: MatchFlags = MatchFlags(),
    seed: Annotated[int, Parameter(help="The first pair's seed.")] = 1,
    format: Annotated[Literal["text", "json"], Parameter(help="How to print the verdict.")] = "text",
    out: Out = None,
    hosting: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Play two policies on fresh seeds until the new one proves better, worse or the same."""
    from lab.views.cli.play import play_comparison, until_stopped

    flags = {**vars(setting), "seed": seed, "max_pairs": max_pairs, "config": config}
    found = until_stopped(play_comparison(new, old, out, flags, hosting, alpha, require))
    from lab.views.cli.comparison_report import print_comparison

    print_comparison(found, format)
    return 0 if found.passed else 1


def standings(
    run: Annotated[Path, Parameter(help="A run folder, finished or not.")],
    /,
    *,
    format: Annotated[Literal["table", "json", "csv", "markdown"], Parameter(help="How to print.")] = "table",
) -> int:
    """Print the standings of a stored run."""
    from lab.views.cli.standings import print_stored

    print_stored(run, format)
    return 0
