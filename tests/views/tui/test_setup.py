import shutil
import tomllib

from tests.views.tui.driving import opened, using


async def test_a_policy_in_the_folder_is_ticked_saved_and_played(tmp_path, request):
    shutil.copy(request.config.rootpath / "configs/my_player.py", tmp_path)
    (tmp_path / "helper.py").write_text("x = 1")
    async with using(opened()) as user:
        await user.press("1")
        await user.sees("3 matches: 3 players", "[ ] my_player", without="helper")
        await user.press("space", "j", "space", "G", "space", "tab", "l")
        await user.sees("2 matches: 2 players, 1 task, 2 rounds")
        await user.press("h", "j", "enter")
        await user.enters("dokr")
        await user.sees("Did you mean 'docker'?")
        await user.press("l", "j", "j", "enter")
        await user.enters("2")
        await user.press("w")
        await user.enters("mine")
        await user.sees("Saved mine.toml")
        await user.press("s")
        await user.sees("FINISHED", "1/1", "my_player beat idle")
        await user.press("4")
        await user.sees("my_player · step 1", "Dr", "Fu", "iron-ore")
    assert tomllib.loads((tmp_path / "mine.toml").read_text()) == {
        "name": "baselines",
        "world": "embedded",
        "tasks": ["open_play"],
        "rounds": 1,
        "rules": {"max_steps": 2},
        "players": [{"name": "my_player", "file": "my_player.py"}, {"name": "idle", "baseline": "idle"}],
    }


async def test_a_folder_with_no_policy_says_how_to_get_one():
    async with using(opened()) as user:
        await user.press("1")
        await user.sees("`lab new my_bot` writes a policy")


async def test_an_opened_config_keeps_what_set_up_does_not_show_and_saving_over_it_asks(tmp_path):
    players = "".join(f'[[players]]\nname = "{name}"\nbaseline = "idle"\nenv = {{ A = "1" }}\n' for name in "ab")
    text = f'name = "n"\nrules.strike_limit = 5\n{players}[[expect]]\nplayer = "b"\nmin_score = 1.0\n'
    (path := tmp_path / "n.toml").write_text(text)
    async with using(opened()) as user:
        await user.press("o")
        await user.enters("n.toml")
        await user.sees("1 match: 2 players")
        await user.press("a")
        await user.enters("dig")
        await user.press("shift+tab", "j", "space")
        await user.sees("6 matches: 3 players, 2 tasks", "prompt: dig")
        await user.press("w", "enter")
        await user.sees("Replace n.toml?")
        assert path.read_text() == text
        await user.press("y")
        await user.sees("Saved n.toml")
    saved, original = tomllib.loads(path.read_text()), tomllib.loads(text)
    assert saved["players"] == [{"name": "prompt", "prompt": "dig"}, *original["players"]]
    assert (saved["rules"], saved["expect"]) == (original["rules"], original["expect"])
