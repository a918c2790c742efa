"""The pages, in a real browser."""

import json
import shutil

import pytest
from playwright.async_api import expect

from lab.replay.palette import GROUND, kind_of
from lab.views.report.save import save_report

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_report_leads_from_the_standings_to_the_step_that_failed(run, visit, hostile):
    page = await visit(save_report(run).as_uri())
    seat = page.locator(".seat").first
    await expect(page.locator("#position")).to_have_text("Step 3 of 0–3")  # noqa: RUF001
    await expect(page.locator("#standings td.name")).to_have_text(["burner", hostile])
    await expect(page.locator("#plots polyline")).to_have_count(2)
    await page.check("#log")

    await page.click("#problem")
    await expect(seat.locator(".blamed")).to_have_text("x = 1 / 0")
    await expect(seat.locator(".output")).to_contain_text(rf"1: {hostile} \x1b[31m \ud800")
    await expect(seat.locator(".notice")).to_contain_text("`slep` is not defined")
    await page.keyboard.press("n")
    await expect(seat.locator(".notice pre")).to_contain_text(f"KeyError: {hostile!r}")
    assert await page.title() == hostile
    await expect(page.locator("img")).to_have_count(0)

    await page.fill("#filter", "Seed 1")
    await page.get_by_role("cell", name="open_play").click()
    await expect(page.locator("#title")).to_have_text(f"burner vs {hostile}")


async def test_the_map_follows_the_slider_and_the_address_names_a_step(run, visit):
    page = await visit(save_report(run).as_uri() + "#match=0&step=0")
    seat = page.locator(".seat").first
    await expect(seat.locator(".stalls")).to_contain_text("1 stone-furnace")
    await seat.locator("canvas").hover()
    await expect(seat.locator(".pointed")).to_contain_text("stone-furnace (4, 4)")

    async def picture():
        return await seat.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    built = await picture()
    await page.locator("#slider").fill("3")
    await expect(seat.locator(".stalls")).to_be_empty()
    assert await picture() != built
    for _ in range(3):
        await page.keyboard.press("ArrowLeft")
    assert await picture() == built
    await seat.get_by_label("Zoom in").click()
    assert await picture() != built
    await seat.get_by_text("Factory").click()
    assert await picture() == built

    await page.click("#play")
    await page.wait_for_url("**#match=0&step=3")


async def test_a_replay_that_is_damaged_or_left_out_says_so_beside_the_rest(run, visit):
    first, _ = json.loads((run / "run.json").read_text())["plan"]["matches"]
    (run / "matches" / first["id"] / "replay.json").write_text("{")
    page = await visit(save_report(run).as_uri())
    await expect(page.locator("#facts")).to_contain_text("seed 1")
    await page.locator("#matches a").first.click()
    await expect(page.locator("#facts")).to_contain_text("damaged")
    await expect(page.locator("#slider")).to_be_hidden()

    page = await visit(save_report(run, most_replays=0).as_uri())
    await expect(page.locator("#facts")).to_contain_text("--replays")


async def test_the_barest_replay_opens(tmp_path, visit):
    seats = [{"name": "mute", "final_score": 0, "steps": []}]
    replay = {"format": "cogame-factorio-replay", "version": 1, "task": {"key": "open_play"}, "seats": seats}
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    page = await visit(save_report(tmp_path / "replay.json").as_uri())
    await expect(page.locator(".score")).to_contain_text("no step played")


async def test_a_run_with_no_finished_match_opens(run, visit):
    shutil.rmtree(run / "matches")
    page = await visit(save_report(run).as_uri())
    await expect(page.locator("#plots")).to_have_text("No match has finished.")
    await expect(page.locator("#count")).to_have_text("0 of 0")


async def test_a_turned_machine_has_the_footprint_and_colour_that_the_app_draws(tmp_path, visit):
    step = {"step": 0, "score": 0, "entities": [["steam-engine", 0.5, 0.5, 2, "working", 3, 5]]}
    seats = [{"name": "mine", "final_score": 0, "steps": [step]}]
    replay = {"format": "cogame-factorio-replay", "version": 1, "task": {"key": "open_play"}, "seats": seats}
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    page = await visit(save_report(tmp_path / "replay.json").as_uri())
    await expect(page.locator(".score")).to_contain_text("0")
    # The view is centred on the machine, and shows 16 tiles along its shorter side.
    east, south = await page.locator("canvas").evaluate(
        """(canvas) => {
            const { width, height, data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            const tile = Math.min(width, height) / 16;
            return [[2, 0], [0, 2]].map(([x, y]) => {
                const at = 4 * (Math.floor(height / 2 + y * tile) * width + Math.floor(width / 2 + x * tile));
                return "#" + [...data.slice(at, at + 3)].map((part) => part.toString(16).padStart(2, "0")).join("");
            });
        }"""
    )
    assert (east, south) == (kind_of("steam-engine").colour, GROUND["ground"][0])
