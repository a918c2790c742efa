import pytest
from playwright.async_api import expect

from lab.policy.harness_parameters import declaration
from lab.views.report.save import save_report
from tests.tools.tuning.test_search import RATE, SIZE, Formula, tune

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_tunings_report_has_the_outcome_and_a_dot_for_each_trial_in_each_plot(tmp_path, visit, hostile):
    parameters = [SIZE, RATE, declaration("ore", hostile, choices=[hostile, "tin"])]
    tuning = await tune(tmp_path, Formula(lambda seed, size=1, **others: size), parameters, trials=6)
    page = await visit(save_report(tmp_path / "run", most_replays=0).as_uri())
    await expect(page.locator("#tuning h2")).to_contain_text("higher on 8 of 8 seeds that the search never saw")
    await expect(page.locator("#tuning pre")).to_have_text(tuning.policy)
    await expect(page.locator("#tuning circle")).to_have_count(4 * 6)
    await expect(page.locator("#tuning circle.best").first).to_contain_text(f"Trial {tuning.best.number}:")
    await expect(page.locator("#tuning svg").last).to_contain_text(hostile)
    await expect(page.locator("img")).to_have_count(0)
