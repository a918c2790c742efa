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


async def test_a_hosted_game_shows_its_own_settings_roles_ending_and_logs(tmp_path, request):
    shutil.copy(request.config.rootpath / "tests/games/coworld/auction.py", tmp_path)
    game = {"name": "auction", "command": AUCTION, "seats": 3, "config": {"thief": 0}, "baselines": ["thrifty"]}
    (path := tmp_path / "auction.toml").write_text(tomli_w.dumps({"game": game, "players": bidders(3)}))
    async with using(opened(path), (200, 50)) as user:
        await user.press("1")
        await user.sees("1 match: 3 players, 3 seats of auction", "thrifty", "teams")
        assert not any(word in user.screen() for word in ("Console", "Factory", "burner", "max_steps", "open_play"))
        await user.press("s")
        await user.sees("FINISHED", "As thief", "ending thief_caught", "as thief, lost, scored -2")
        await user.press("5", "3")
        await user.sees("game.log", "config: {", "seeds:", "fallbacks 7")
        await user.press("v")
        await user.sees("The game shows no viewer of its own")
