"""Players and games whose steps are not a script's programs."""

import shutil

import tomli_w

from tests.games.coworld.test_game import AUCTION, bidders
from tests.model_server import GOOD
from tests.views.tui.driving import opened, using


async def test_a_prompt_policys_prompts_replies_and_tokens_can_be_read(tmp_path, model_server):
    model_server.scripts["openai"] += ["no JSON here", GOOD]
    players = [{"name": "asker", "prompt": "Mine iron", "env": model_server.variables("openai")}]
    (path := tmp_path / "prompt.toml").write_text(tomli_w.dumps({"rules": {"max_steps": 1}, "players": players}))
    async with using(opened(path), (200, 150)) as user:
        await user.press("s")
        await user.sees("FINISHED", "2 calls, 2,040 tokens")
        await user.press("3", "enter")
        await user.sees("“hello”", "at the second try", "remember the coal", "System prompt")
        await user.press("G")
        await user.sees("Reply after", "no JSON here", "Why it was not used")


async def test_a_hosted_game_has_standings_and_no_view_needs_its_steps(tmp_path, request):
    shutil.copy(request.config.rootpath / "tests/games/coworld/auction.py", tmp_path)
    config = {"game": {"name": "auction", "command": AUCTION, "seats": 5}, "players": bidders(5)}
    (path := tmp_path / "auction.toml").write_text(tomli_w.dumps(config))
    async with using(opened(path), (200, 50)) as user:
        await user.press("1")
        await user.sees("1 match: 5 players")
        await user.press("s")
        await user.sees("FINISHED", "bids-1 lost to bids-5")
        await user.press("3", "b", "right_square_bracket", "4", "c")
        await user.sees("There is no map", "The console starts from a step")
