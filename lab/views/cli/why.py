"""The `lab why` command."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter


def why(
    run: Annotated[Path, Parameter(help="A run folder, or a replay.json: the lab's or the league's.")],
    /,
    *,
    player: Annotated[str | None, Parameter(help="Whose factory. Default: the first that is no baseline.")] = None,
    match: Annotated[str | None, Parameter(help="A match's id, or part of one. Default: the player's lowest.")] = None,
    step: Annotated[int | None, Parameter(help="Default: the last, or the holdout's best window.")] = None,
    everything: Annotated[bool, Parameter(name="--all", help="Show every row, not one screen of them.")] = False,
    format: Annotated[Literal["text", "json"], Parameter(help="How to print. JSON has every machine too.")] = "text",
) -> None:
    """Say what earned a player's points, and what held its factory back."""
    from lab.views.cli.why_report import print_json, print_text
    from lab.views.cli.why_subject import find_subject

    subject = find_subject(run, player, match, step)
    print_json(subject) if format == "json" else print_text(subject, everything)
