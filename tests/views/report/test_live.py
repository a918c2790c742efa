"""The pages of `lab serve`."""

import asyncio
import json
import re

import aiohttp
import pytest
from playwright.async_api import expect

from lab.views.serve import serve

pytestmark = pytest.mark.asyncio(loop_scope="session")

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
    early = await visit(f"{address}/client/global")
    await expect(early.locator("#title")).to_have_text(hostile)

    async with aiohttp.ClientSession(address) as http:
        for refused in ("player", "player?slot=0&token=wrong", "feed?slot=0", "global?slot=0"):
            assert (await http.get(f"/client/{refused}")).status == 403
        socket = await http.ws_connect(f"/player?slot=0&token={TOKEN}", max_msg_size=0)
        await reply(socket, 0, f"place_entity(Prototype.StoneFurnace, position=Position(4, 4))  # secret {TOKEN}")
        await expect(early.locator(".stalls")).to_contain_text("stone-furnace")
        async with http.ws_connect("/client/feed") as feed:
            assert "secret" not in await feed.receive_str() + await feed.receive_str()

        late = await visit(f"{address}/client/player?slot=0&token={TOKEN}")
        await expect(late.locator(".code")).to_contain_text("# secret")
        assert TOKEN not in await late.content()
        await reply(socket, 1, f"print({hostile!r})")
        async for _ in socket:
            pass
    await game
    await expect(late.locator(".output")).to_have_text(f"1: {hostile}")
    await expect(early.locator("#facts")).to_contain_text("Finished: steps_cap")
    await expect(early.locator(".program")).to_be_hidden()

    showing, address = await started(capsys, COGAME_LOAD_REPLAY_URI=str(replay))
    page = await visit(f"{address}/client/replay/")
    await expect(page.locator(".output")).to_have_text(f"1: {hostile}")
    showing.cancel()
    await asyncio.wait([showing])
