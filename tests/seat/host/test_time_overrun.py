"""Time that an action was not given wins nothing in the standings."""

from hypothesis import given, settings
from hypothesis import strategies as st

from lab.seat.host.time_overrun import TimeOverrun

TO_COAL = "coal = nearest(Resource.Coal)\nmove_to(coal)\n"


def counted(outcome):
    return outcome.score if outcome.paid_score is None else outcome.paid_score


async def played(seat, *programs):
    for program in programs:
        await seat.run(program)
    return await seat.finish()


async def test_harvesting_more_than_fits_does_not_beat_harvesting_what_fits(open_seat):
    fits, overruns = await open_seat(), await open_seat()
    for step in range(5):
        start = "" if step else TO_COAL
        honest = await fits.run(start + "harvest_resource(coal, 440)")
        greedy = await overruns.run(start + "harvest_resource(coal, 880)")
        assert (honest.error, honest.paid_score) == (False, None)
        assert counted(greedy) <= honest.score < greedy.score
    assert "standings count" in greedy.warnings[0]
    assert counted(await overruns.finish()) == counted(greedy)


async def test_one_huge_harvest_counts_the_score_before_it(seat):
    modest = await seat.run(TO_COAL + "harvest_resource(coal, 10)")
    final = await played(seat, "harvest_resource(coal, 3000)", "pass", "harvest_resource(coal, 10)")
    assert final.score > 100 * modest.score
    assert counted(final) == modest.score


async def test_a_later_step_pays_with_the_time_that_it_leaves_unused(seat):
    final = await played(seat, TO_COAL + "harvest_resource(coal, 460)", "harvest_resource(coal, 100)")
    assert final.paid_score is None


async def test_a_loop_that_meets_the_deadline_loses_only_its_last_harvest(seat):
    final = await played(seat, TO_COAL + "while True:\n    harvest_resource(coal, 100)")
    assert counted(final) == final.score * 4 / 5


async def test_a_walk_or_a_sleep_past_the_deadline_costs_no_points(open_seat):
    for last in ("sleep(100_000)", "sleep(438)\nmove_to(Position(x=-40, y=-40))"):
        seat = await open_seat()
        outcome = await seat.run(TO_COAL + "harvest_resource(coal, 5)\n" + last)
        assert (outcome.timeout_cause, outcome.paid_score) == ("simulated_time", None)


async def test_what_a_failed_craft_made_needs_its_time_too(seat, smelter):
    await seat.run(smelter + "sleep(300)\nextract_item(Prototype.IronPlate, furnace, quantity=60)")
    # The labs' gears are made before their circuits are found missing.
    crafted = await seat.run("sleep(445)\nx = craft_item(Prototype.Lab, 3)")
    assert (crafted.error, crafted.timeout_cause, crafted.snapshot["inventory"]["iron-gear-wheel"]) == (True, None, 30)
    assert counted(crafted) < crafted.score


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.integers(0, 200), min_size=1, max_size=12))
def test_no_more_seconds_of_work_count_than_the_steps_had(lengths):
    overrun, score = TimeOverrun(45), 0
    for steps, seconds in enumerate(lengths, 1):
        score += seconds  # a point a second
        overrun.note_score(score, seconds)
        overrun.end_step(seconds)
        paid = overrun.paid_score(score)
        assert (score if paid is None else paid) <= 45 * steps
        assert paid is None or max(lengths[:steps]) > 45
