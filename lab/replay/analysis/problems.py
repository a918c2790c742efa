"""What a replay records against a seat's score."""

from lab.replay.schema import Seat
from lab.seat import describe_items
from lab.text import number


def counted_score(seat: Seat) -> float:
    """What standings count."""
    return seat.final_score if seat.lab.score_before_overdraft is None else seat.lab.score_before_overdraft


def early_end(seat: Seat) -> str | None:
    """Why it stopped before the last step, if it did."""
    return seat.lab.ended or ("it was struck out" if seat.dead else None)


def why_unreliable(seat: Seat) -> str | None:
    if not seat.lab.unreliable:
        return None
    reasons = [f"it got {describe_items(seat.lab.unearned)} from nothing."] if seat.lab.unearned else []
    if counted_score(seat) != seat.final_score:
        paid, claimed = number(counted_score(seat)), number(seat.final_score)
        reasons.append(f"its actions needed more time than its steps had, so {paid} counts, not {claimed}.")
    if step := next((step for step in seat.steps if step.lab.unreliable), None):
        reasons += [f"step {step.step}:", *step.lab.warnings]
    return " ".join([*reasons, *seat.lab.warnings]) or "see the warnings beside its steps."
