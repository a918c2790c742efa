"""The pages of `lab serve`."""

import asyncio
import json
import re

import aiohttp
import pytest
from playwright.async_api import expect

from lab.views.serve import serve

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

TOKEN = "the-token-of-seat-zero"


async def started(capsys, **variables):
    task = asyncio.create_task(serve({"COGAME_PORT": "0"} | variables))
    while not (found := re.search(r"http://127\.0\.0\.1:\d+", capsys.readouterr().err)):
        assert not task.done(), task.exception()
        await asyncio.sleep(0.01)
    return task, found[0]


async def reply(socket, step, code):
    while (await socket.receive_json()).get("step") != step:
        pass
    await socket.send_json({"type": "program", "step": step, "code": code})


async def test_spectators_see_the_factory_and_only_its_seat_the_programs(capsys, tmp_path, visit, hostile):
    config, replay = tmp_path / "config.json", tmp_path / "replay.json"
    config.write_text(json.dumps({"players": [{"name": hostile}], "tokens": [TOKEN], "max_steps": 2}))
    game, address = await started(capsys, COGAME_CONFIG_URI=str(config), COGAME_SAVE_REPLAY_URI=str(replay))
    early = await visit(address)
    await expect(early.locator("#title")).to_have_text(hostile)
    await expect(early.locator("#problems")).to_contain_text("Waiting for its policy to connect.")

    async with aiohttp.ClientSession(address) as http:
        for refused in ("player", "player?slot=0&token=wrong", "feed?slot=0", "global?slot=0"):
            assert (await http.get(f"/client/{refused}")).status == 403
        socket = await http.ws_connect(f"/player?slot=0&token={TOKEN}", max_msg_size=0)
        await reply(socket, 0, f"place_entity(Prototype.StoneFurnace, position=Position(4, 4))  # secret {TOKEN}")
        await expect(early.locator(".stalls")).to_contain_text("stone-furnace")
        async with http.ws_connect("/client/feed") as feed:
            news = "".join([await feed.receive_str() for _ in ("game", "terrain", "frame", "state")])
            assert "stone-furnace" in news and "secret" not in news

        late = await visit(f"{address}/client/player?slot=0&token={TOKEN}")
        await expect(late.locator(".code")).to_contain_text("# secret")
        assert TOKEN not in await late.content()
        await reply(socket, 1, f"print({hostile!r})")
        async for _ in socket:
            pass
    await game
    await expect(late.locator(".output")).to_have_text(f"1: {hostile}")
    await expect(early.locator("#facts")).to_contain_text("Every step was played.")
    await expect(early.locator(".program")).to_be_hidden()

    showing, address = await started(capsys, COGAME_LOAD_REPLAY_URI=str(replay))
    page = await visit(address)
    await expect(page.locator(".output")).to_have_text(f"1: {hostile}")
    showing.cancel()
    await asyncio.wait([showing])


async def test_a_served_replay_shows_the_crash_that_its_run_recorded(capsys, run, visit):
    showing, address = await started(capsys, COGAME_LOAD_REPLAY_URI=next(run.glob("matches/*/replay.json")).as_uri())
    page = await visit(f"{address}/client/replay/#step=2")
    await expect(page.locator(".notice pre")).to_contain_text("KeyError")
    await expect(page.locator("#problems")).to_contain_text("exited with code 3")
    showing.cancel()
    await asyncio.wait([showing])


async def two_seats(capsys, tmp_path, port="0", **rules):
    players = {"players": [{"name": "mine"}, {"name": "rival"}], "tokens": [TOKEN, f"{TOKEN}-not"]}
    (tmp_path / "config.json").write_text(json.dumps(players | rules))
    return await started(capsys, COGAME_CONFIG_URI=str(tmp_path / "config.json"), COGAME_PORT=port)


async def join(http):
    return [
        await http.ws_connect(f"/player?slot={slot}&token={token}", max_msg_size=0)
        for slot, token in enumerate([TOKEN, f"{TOKEN}-not"])
    ]


async def test_a_seats_page_follows_that_seat_and_holds_still_for_its_reader(capsys, tmp_path, visit):
    game, address = await two_seats(capsys, tmp_path, max_steps=9)
    page = await visit(f"{address}/client/player?slot=0&token={TOKEN}", may_lose_connection=True)
    own, position, follow = page.locator(".seat").first, page.locator("#position"), page.locator("#follow")
    async with aiohttp.ClientSession(address) as http:
        mine, rival = await join(http)
        await reply(mine, 0, "for n in range(200): print(n)")
        for step in range(3):
            await reply(rival, step, "1 / 0  # secret")
        await expect(page.locator("#problems")).to_contain_text("rival: Connected, and at step 3. 3 steps failed.")
        await expect(own.locator(".output")).to_contain_text("199")
        await expect(position).to_have_text("Step 0 of 0–8")  # noqa: RUF001
        await expect(follow).to_have_text("Following")
        assert "ZeroDivisionError" not in await page.locator("#viewer").text_content()

        await own.locator(".output").click()
        await own.locator(".output").evaluate("it => { it.scrollTop = 99; getSelection().selectAllChildren(it) }")
        await reply(mine, 1, "print('next')")
        await expect(page.locator("#problems")).to_contain_text("(you): Connected, and at step 2.")
        assert await own.locator(".output").evaluate("it => [it.scrollTop, getSelection().isCollapsed]") == [99, False]
        await expect(follow).to_have_text("Follow")
        await follow.click()
        await expect(own.locator(".output")).to_have_text("1: next")
    await expect(page.locator("#problems li")).to_contain_text(["Its policy has disconnected."] * 2)
    game.cancel()
    await asyncio.wait([game])


async def test_a_page_reconnects_to_its_game_and_to_the_next_and_says_who_is_out(capsys, tmp_path, visit):
    game, address = await two_seats(capsys, tmp_path)
    page = await visit("about:blank", may_lose_connection=True)
    await page.add_init_script("WebSocket = class extends WebSocket { constructor(url) { window.feed = super(url) } }")
    await page.goto(address)
    async with aiohttp.ClientSession(address) as http:
        mine, _ = await join(http)
        await reply(mine, 0, "pass")
        await expect(page.locator("#problems")).to_contain_text("at step 1.")
        await page.evaluate("feed.close()")
        await reply(mine, 1, "pass")
        await expect(page.locator("#problems")).to_contain_text("at step 2.")
        await expect(page.locator("#position")).to_contain_text("Step 1 of")
    game.cancel()
    await asyncio.wait([game])
    await expect(page.locator("#facts")).to_contain_text("The connection is lost.")

    game, _ = await two_seats(capsys, tmp_path, address.rpartition(":")[2], max_steps=7, strike_limit=1)
    await expect(page.locator("#facts")).to_contain_text("7 steps")
    await expect(page.locator("#problems")).to_contain_text("Waiting for its policy")
    async with aiohttp.ClientSession(address) as http:
        for socket in await join(http):
            await reply(socket, 0, None)
        await game
    await expect(page.locator("#facts")).to_contain_text("It ended early, with every seat out.")
    await expect(page.locator("#problems li")).to_contain_text(["struck out at step 0: the reply has no string"] * 2)
