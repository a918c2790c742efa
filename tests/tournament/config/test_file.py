import pytest

from tests.tournament.counting import Counting, write_config
from tournament.config.file import load_config
from tournament.config.model import MAX_CONFIG_BYTES
from tournament.config.stored import dump_config
from tournament.errors import ConfigError, LabError

TWO = {"Ann": "1", "bob": "2"}


def load(path, **options):
    return load_config(path, Counting(), **options)


def test_only_players_are_required_and_paths_are_relative_to_the_file(tmp_path):
    config = load(write_config(tmp_path, TWO))
    assert (config.format, config.seats, config.rounds, config.seed) == ("round-robin", 2, 1, 0)
    assert (config.tasks, config.world, config.rules) == (("small",), "abacus", {"max_steps": 30})
    assert (config.players[0].file, config.players[0].cwd) == (tmp_path / "policy0.txt", tmp_path)


def test_letter_case_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    expect = '[[expect]]\nplayer = "{}"\nbeats = "{}"'
    clean = load(write_config(tmp_path, TWO, 'format = "gauntlet"\ntasks = ["large"]', expect.format("bob", "Ann")))
    path = write_config(tmp_path, TWO, 'format = "Gauntlet"\ntasks = ["LARGE"]', expect.format("Bob", "ann"))
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load(path) == clean


@pytest.mark.parametrize(
    ("policies", "head"),
    [({"alone": "1"}, ""), (TWO, 'format = "solo"\nseats = 2')],
    ids=["one player", "solo"],
)
def test_one_seat_needs_no_saying(tmp_path, policies, head):
    assert load(write_config(tmp_path, policies, head)).seats == 1


@pytest.mark.parametrize(
    ("head", "tail", "message"),
    [
        ("round = 2", "", "round: unknown key 'round'. Did you mean 'rounds'?"),
        ('format = "round_robin"', "", "format: unknown format 'round_robin'. Did you mean 'round-robin'?"),
        ('tasks = ["smal"]', "", "tasks: unknown task 'smal'. Did you mean 'small'?"),
        ('tasks = ["small", "Small"]', "", "tasks: duplicate name 'small'"),
        ('tasks = "small"', "", "tasks: must be a list"),
        ("tasks = []", "", "tasks: must not be empty"),
        ("rounds = 0", "", "rounds: must be greater than or equal to 1"),
        ("rounds = true", "", "rounds: must be a whole number"),
        ("rounds = 1_000_000_000", "", "1,000,000,000 matches, and the limit is 100,000"),
        ("seats = 3", "", "seats: 3 seats need 3 players"),
        ("seats = 5", "", "seats: must be less than or equal to 4"),
        ('format = "gauntlet"\nseats = 1', "", "a gauntlet needs at least 2"),
        ("[rules]\nmax_step = 3", "", "rules.max_step: unknown rule 'max_step'. Did you mean 'max_steps'?"),
        ('variant = "bog"', "", "variant: unknown variant 'bog'. Did you mean 'big'?"),
        ('variant = "big"\nseats = 2', "", "seats: the variant 'big' sets this already"),
        ("references = { large = 5 }", "", "references: unknown task 'large'"),
        ("references = { small = 0 }", "", "references.small: must be greater than 0"),
        ("", 'data = ["gone.json"]', "players.bob.data: there is no file"),
        ('name =\xa0"x"', "", "(at line 1, column 7). Retype the no-break space there."),
        ("name = \u201cx\u201d", "", "Retype the left double quotation mark"),
        ("name = ", "", "not valid TOML"),
        ("", '[[players]]\nnmae = "x"', "players[3].nmae: unknown key 'nmae'. Did you mean 'name'?"),
        ("", "rounds = 2", "players[2].rounds: this key belongs at the top"),
        ("", '[[players]]\nname = "ANN"\nfile = "policy0.txt"', "players: duplicate name 'ANN'"),
        ("", '[[players]]\nname = "x"\nfile = "gone.py"', "players.x.file: there is no file"),
        ("", '[[players]]\nname = "x"', "players.x: needs exactly one of"),
        ("", '[[players]]\nname = "a\\u001b[2J"\nfile = "policy0.txt"', "must be visible text"),
        ("max_steps = 3", "", "max_steps: the number of steps is max_steps, in the [rules] table."),
        ("[rules]\nrounds = 3", "", "rules.rounds: this key belongs at the top"),
        ('expect = ["Ann"]', "", "headed [[expect]]"),
        ("", '[[players]]\nname = "x"\nfile = "polcy0.txt"', "policy0.txt?"),
        ("", '[[players]]\nname = "x"\nfile = "."', "is a folder"),
        ("", '[[players]]\nname = "x"\nbaseline = "bot.py"', 'Write file = "bot.py".'),
        ("", 'module = "m"', "it has file and module"),
        ("", "env = { N = 3 }", "players[2].env.N: must be text"),
        ("", 'env = { "A=B" = "c" }', "cannot be set as an environment variable"),
        (
            "",
            '[[expect]]\nplayer = "Anne"\nmin_score = 1',
            "expect[1].player: unknown player 'Anne'. Did you",
        ),
        ("", '[[expect]]\nplayer = "Ann"', "expects nothing"),
        ("", '[[expect]]\nplayer = "Ann"\nmin_score = true', "expect[1].min_score"),
        ("", '[expect]\nplayer = "Ann"', "headed [[expect]]"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, head, tail, message):
    path = write_config(tmp_path, TWO, head, tail)
    with pytest.raises(LabError) as caught:
        load(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)
    assert caught.value.exit_code == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "[[players]]"),
        ("name = 'x'".encode("utf-16"), "Save the config as UTF-8"),
        (b"#" * (MAX_CONFIG_BYTES + 1), "at most 1,000,000 bytes"),
        (b"a = " + b"[" * 10_000, "not valid TOML"),
    ],
    ids=["missing", "empty", "utf-16", "huge", "nested"],
)
def test_a_file_that_is_no_config_is_refused(tmp_path, content, message):
    path = tmp_path / "config.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(LabError) as caught:
        load(path)
    assert message in str(caught.value)


def test_a_variant_stands_for_its_settings_and_as_an_override_replaces_the_files(tmp_path):
    spelt_out = load(write_config(tmp_path, TWO, 'tasks = ["large"]\nseats = 1'))
    assert load(write_config(tmp_path, TWO, 'variant = "Big"')).model_dump() == spelt_out.model_dump()
    overridden = load(write_config(tmp_path, TWO, 'tasks = ["small"]\nseats = 2'), overrides={"variant": "big"})
    assert overridden.model_dump() == spelt_out.model_dump()


def test_the_file_is_not_blamed_for_an_override(tmp_path):
    with pytest.raises(ConfigError, match=r"^world: unknown world"):
        load(write_config(tmp_path, TWO), overrides={"world": "mars"})


def test_a_guest_with_a_taken_name_is_numbered(tmp_path):
    path = write_config(tmp_path, TWO)
    (file := tmp_path / "extra.txt").write_text("3")
    config = load(path, extra_players=[{"name": "ann", "file": str(file)}])
    assert [player.name for player in config.players] == ["Ann", "bob", "ann-2"]


def test_a_dumped_config_loads_again_from_anywhere(tmp_path):
    config = load(write_config(tmp_path, TWO, "rounds = 2", '[[expect]]\nplayer = "bob"\nmin_score = 1'))
    (tmp_path / "elsewhere").mkdir()
    (copy := tmp_path / "elsewhere" / "copy.toml").write_text(dump_config(config))
    assert load(copy).model_dump() == config.model_dump()


def test_a_dumped_config_has_no_secret_and_is_not_played_without_it(tmp_path):
    path = write_config(tmp_path, TWO, tail='env = { KEY = "hunter2" }')
    path.write_text(dump_config(load(path)))
    assert "hunter2" not in path.read_text()
    with pytest.raises(LabError, match=r"players\.bob\.env\.KEY: run folders keep no values"):
        load(path)
