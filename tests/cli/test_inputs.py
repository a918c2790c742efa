from pathlib import Path

import pytest

from lab.game.factorio import Factorio
from lab.inputs import BASELINES, Request, match_config
from tournament.config_file import load_config

EXAMPLES = Path(__file__).parents[2] / "configs"


@pytest.mark.parametrize("path", [BASELINES, *sorted(EXAMPLES.glob("*.toml"))], ids=lambda path: path.name)
def test_every_shipped_config_loads(path):
    assert load_config(path, Factorio()).world == "embedded"


def test_a_policy_file_joins_the_baselines_even_under_a_baselines_name():
    Path("burner.py").touch()
    config = Request.parse([Path("burner.py")], None, {}).load(Factorio())
    assert [player.name for player in config.players] == ["burner", "handcraft", "idle", "burner-2"]
    assert (config.players[-1].file, config.players[-1].cwd) == (Path.cwd() / "burner.py", Path.cwd())


def test_policies_of_a_match_are_baselines_files_or_modules():
    Path("mine.py").touch()
    config = match_config(["Burner", "burner", "mine.py", "players.idle_player"], {"steps": 3}, Factorio())
    assert [player.name for player in config.players] == ["burner", "burner-2", "mine", "idle_player"]
    assert (config.seats, config.rules["max_steps"], config.players[0].baseline) == (4, 3, "burner")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rnu", 'Did you mean "run"?'),
        ("run --jobs 0", "--jobs"),
        ("run gone.toml", "gone.toml: cannot read this config"),
        ("run gone.py", "no policy file gone.py"),
        ("run a.toml b.toml", "Give one config"),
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
        ("tui gone.toml", "cannot read this config"),
        ("tui --out .", "is not a run folder"),
        ("tui notes.json", "notes.json is not a replay"),
        ("tui", "needs a terminal"),
    ],
)
def test_bad_input_is_one_line_and_exit_2_with_nothing_written(lab, command, message):
    Path("notes.json").write_text("{}")
    code, out, err = lab(*command.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert list(Path().iterdir()) == [Path("notes.json")]
