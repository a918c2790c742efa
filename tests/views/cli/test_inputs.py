from pathlib import Path

import pytest

from lab.games.factorio.game import Factorio
from lab.games.registry import AllGames
from lab.tools.inputs import DEFAULT_CONFIG, Request, match_config
from tournament.config.file import load_config

EXAMPLES = Path(__file__).parents[3] / "configs"


@pytest.mark.parametrize("path", [DEFAULT_CONFIG, *sorted(EXAMPLES.glob("*.toml"))], ids=lambda path: path.name)
def test_every_shipped_config_loads(path):
    config = load_config(path, AllGames())
    assert config.world == ("hosted" if config.game else "embedded")


def test_a_policy_file_joins_the_baselines_even_under_a_baselines_name():
    Path("burner.py").touch()
    config = Request.parse([Path("burner.py")], None, {}).load(Factorio())
    assert [player.name for player in config.players] == ["burner", "handcraft", "idle", "burner-2"]
    assert (config.players[-1].file, config.players[-1].cwd) == (Path.cwd() / "burner.py", Path.cwd())


def test_any_policy_but_a_module_joins_a_run_unless_the_config_has_it():
    Path("mine.py").touch()
    Path("a.toml").write_text('players = [{ name = "a", file = "mine.py" }, { name = "b", baseline = "Idle" }]')
    config = Request.parse(["a.toml", "mine.py", "idle", "Engineer", "prompt:see a//b"], None, {}).load(Factorio())
    assert [player.name for player in config.players] == ["a", "b", "engineer", "prompt"]
    assert config.players[-1].prompt == "see a//b"


def test_flags_replace_a_configs_tasks_and_steps_and_leave_its_other_rules():
    Path("a.toml").write_text('tasks = ["open_play"]\nrules = { max_steps = 9, strike_limit = 5 }')
    config = Request.parse(["a.toml", "idle"], None, {"task": "sulfur_throughput", "steps": 2}).load(Factorio())
    assert (config.tasks, config.rules["max_steps"], config.rules["strike_limit"]) == (("sulfur_throughput",), 2, 5)


def test_policies_of_a_match_are_baselines_files_or_modules():
    Path("mine.py").touch()
    config = match_config(["Burner", "burner", "mine.py", "players.idle_player"], {"steps": 3}, Factorio())
    assert [player.name for player in config.players] == ["burner", "burner-2", "mine", "idle_player"]
    assert (config.seats, config.rules["max_steps"], config.players[0].baseline) == (4, 3, "burner")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rnu", 'Did you mean "run"?'),
        ("run --jobs 0", "See `lab run --help`."),
        ("run gone.toml", "no config, run folder or baseline gone.toml."),
        ("run gone.py", "no policy file gone.py"),
        ("run bot.toml bot.toml", "Give one config"),
        ("run bot", "Did you mean bot.py or bot.toml?"),
        ("run notes.json", "To open a replay, use `lab tui`."),
        ("run --steps 0", "--steps: must be"),
        ("run --task open", "--task: unknown task 'open'. Did you mean 'open_play'?"),
        ("run --task belt_smelting", "Give a config, or use `lab match`."),
        ("match bot", "no policy file bot. Did you mean bot.py?"),
        ("match Bott.py", "Did you mean bot.py?"),
        ("match bot.toml", "`lab run` plays it"),
        ("match ./", "is a folder"),
        ("match image:", "Nothing follows image:"),
        ("match builder", "builder is for a factory-sim task. Add --task"),
        ("match idle --split val", "--split is for a factory-sim task"),
        ("report gone.json", "gone.json: cannot read this replay"),
        ("run --world dokcer", "--world: unknown world 'dokcer'"),
        ("run --variant sollo", "--variant: unknown variant 'sollo'. Did you mean 'solo'?"),
        ("run --cluster=", "address is empty"),
        ("run --rounds 0", "--rounds: must be"),
        ("run --rounds 1000000", "--rounds: that makes 3,000,000 matches"),
        ("compare idle", "requires an argument"),
        ("compare idle burner --max-pairs 0", "--max-pairs: must be"),
        ("compare idle burner --alpha 5", "--alpha"),
        ("compare idle burner --alpha nan", "--alpha"),
        ("run --out .", "is not a run folder"),
        ("run .", "is not a run folder"),
        ("match", "1 to 4 policies"),
        ("match burnr", "Did you mean 'burner'?"),
        (
            "match idle --task iron_plate",
            "--task: unknown task 'iron_plate'. Did you mean 'iron_plate_throughput'?",
        ),
        ("match idle --steps 129", "--steps: must be"),
        ("standings gone", "no such folder"),
        ("tui gone.toml", "There is no config"),
        ("tui --out .", "is not a run folder"),
        ("tui notes.json", "notes.json is not a replay"),
        ("tui", "needs a terminal"),
    ],
)
def test_bad_input_is_one_line_and_exit_2_with_nothing_written(lab, command, message):
    files = [Path("bot.py"), Path("bot.toml"), Path("notes.json")]
    for file in files:
        file.write_text("{}")
    code, out, err = lab(*command.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(Path().iterdir()) == files
