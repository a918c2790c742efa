"""A holdout that a program spoilt says so."""

import pytest


@pytest.mark.parametrize(
    ("last", "works", "cause"),
    [
        ("sleep(1)", True, None),
        ("sleep(0.33)", False, "no whole number of ticks"),
        ("sleep(1e307)", False, "no whole number of ticks"),
        ("from time import sleep", True, "replaced `sleep`"),
    ],
)
async def test_a_holdout_that_the_league_would_spoil_is_marked_with_the_cause(open_seat, smelter, last, works, cause):
    seat = await open_seat(task="iron_plate_throughput", program_timeout_seconds=5)
    await seat.run(smelter)
    await seat.run(last)
    final = await seat.finish()
    assert (final.score > 0, final.unreliable) == (works, cause is not None)
    assert cause is None or cause in final.warnings[0]
