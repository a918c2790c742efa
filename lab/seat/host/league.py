"""Warnings for steps that the league's server, which breaks some of its own rules, would treat otherwise."""

from lab.seat.host.runner import Run

# FLE writes this before an error only when it can name the line, and the league looks for nothing else.
_ERROR_MARKER = "Error occurred"


def league_warnings(run: Run) -> list[str]:
    warnings = []
    if run.refused:
        warnings.append("The program sent a command that no agent tool sends. The league's server would run it.")
    elif run.timed_out:
        warnings.append(
            "The program timed out. The league's server would return none of its output and let it run on; "
            "two such programs block the seat for good."
        )
    elif run.process_lost or run.raised == "SystemExit":
        warnings.append("The program ended its process. In the league that ends the game server.")
    elif run.raised and _ERROR_MARKER not in run.output:
        warnings.append(
            f"The program raised {run.raised}, but the league's server would report error: false, "
            f"because the output lacks {_ERROR_MARKER!r}."
        )
    elif not run.raised and _ERROR_MARKER in run.output:
        warnings.append(
            "The program did not raise, but the league's server would report error: true, "
            f"because the output holds {_ERROR_MARKER!r}."
        )
    if run.replaced_score:
        warnings.append("The program assigned to `score`. In the league that zeroes the seat's score.")
    return warnings
