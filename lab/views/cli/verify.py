"""The `lab verify` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lab.views.cli.flags import Unconfined
from lab.views.cli.stopping import stoppable


@stoppable
async def verify(
    replay: Annotated[Path, Parameter(help="A replay.json, the lab's or the league's, or the folder that holds it.")],
    /,
    *,
    world: Annotated[str | None, Parameter(help="Where to play it again: as for `lab match`.")] = None,
    everything: Annotated[bool, Parameter(name="--all", help="Show every difference, not a few a step.")] = False,
    unconfined: Unconfined = False,
) -> int:
    """Run a replay's programs again, and show each step that turns out differently."""
    from lab.views.cli.verify_report import report_differences

    return await report_differences(replay, world, everything, unconfined)
