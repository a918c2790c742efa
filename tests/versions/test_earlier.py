from contextlib import nullcontext
from pathlib import Path

import pytest

from lab.api import Lab, LabError
from lab.games.registry import AllGames
from lab.tools.inputs import Request, match_config
from lab.versions.earlier import commits
from lab.views.cli.commands import dispatch
from tests.versions.printing import Printing, commit, git, write
from tournament.config.model import Player

KEY = "hunter2-of-my-own"
FILES = {
    "bots/bot.py": """
import importlib, pathlib, sys
from players.client import FunctionPolicy, main_for, param
sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "shared"))
from keys import API_KEY
parts = [importlib.import_module("plans").NAME, open("weights.txt").read(), len(open(".env").read()), len(API_KEY)]
parts.append(param("size", 1))
main_for(lambda: FunctionPolicy(lambda step, observation: f"print({parts})"))
""",
    "shared/plans.py": "NAME = 'old'",
    "keys.py": f"API_KEY = ({KEY!r})",
    "weights.txt": "heavy",
    ".env": "TOKEN=a-token-in-dotenv",
    ".gitignore": ".env\nkeys.py\n__pycache__",
}


def programs(match):
    return [seat.steps[0].code for seat in match.seats]


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """With one commit."""
    (tmp_path / "my project").mkdir()
    monkeypatch.chdir(tmp_path / "my project")
    write(FILES)
    git("init")
    commit()


def test_a_commit_and_a_run_play_with_their_own_helpers_and_stay_fixed(lab):
    lab.play("bots/bot.py:size=2", steps=1, out="runs/first")
    write({"shared/plans.py": "NAME = 'new'"})
    git("add", "shared")
    status = git("status", "--short")
    match = lab.play("bots/bot.py", "bots/bot.py@HEAD", "bots/bot.py@first", "bots.bot@HEAD:size=3", steps=1, out="b")
    assert match.names == ["bot", "bot@HEAD", "bot@first", "bot@HEAD:size=3"]
    played = [("new", 1), ("old", 1), ("old", 2), ("old", 3)]
    assert programs(match) == [f"print({[name, 'heavy', 23, len(KEY), size]})" for name, size in played]
    assert git("status", "--short") == status == "M  shared/plans.py\n"

    git("commit", "-m", "Second")
    assert [each.folder for each in lab.run("b").matches] == [match.folder]
    assert not Path("b/attempts").exists()

    kept = [path for path in Path("runs/first").glob("sources/*/code/**/*") if path.is_file()]
    assert sorted(path.name for path in kept) == ["bot.py", "plans.py"]
    stored = b"".join(path.read_bytes() for path in Path("runs/first").rglob("*") if path.is_file())
    assert KEY.encode() not in stored and b"a-token-in-dotenv" not in stored


def test_a_config_names_a_version_of_a_file_that_is_gone():
    Path("bots/bot.py").unlink()
    Path("old.toml").write_text('[[players]]\nname = "old"\nfile = "bots/bot.py@HEAD"')
    [player] = Request.parse(["old.toml"], None, {}).load(AllGames()).players
    assert player.file.read_text() == FILES["bots/bot.py"]


def played(version=None, run=None, **settings):
    return Printing(
        Player(name="p", file=Path("p.py").absolute(), cwd=Path.cwd(), version=version, **settings), run
    ).play()


@pytest.mark.parametrize(
    ("code", "edits", "message", "plays_from_a_run"),
    [
        ("import sys; sys.path.insert(0, '{}/shared'); import plans", {}, "read today's .*plans.py", False),
        ("import sys; sys.path.insert(0, 'link'); import plans", {}, "read today's .*plans.py", True),
        ("open('{}/weights.txt')", {"weights.txt": "light"}, "weights.txt.*changed", False),
        ("open('link/../weights.txt')", {"weights.txt": "light"}, "weights.txt.*changed", False),
        ("open('{}/../outside.txt')", {"../outside.txt": "2"}, "outside.txt.*changed", False),
        ("open('../outside.txt')", {"../outside.txt": None}, "outside.txt", False),
        ("import keys", {"keys.py": "API_KEY = ''"}, "keys.py.*changed", False),
        ("import keys", {"keys.py": None}, "keys.py", False),
        ("open('{}/keys.py', 'a')", {}, "write to today's .*keys.py", False),
        ("open('link/plans.py', 'a')", {}, "write to today's .*plans.py", True),
        ("import sqlite3; sqlite3.connect('{}/../a.db').execute('create table t (a)')", {}, "a.db", False),
    ],
)
def test_a_version_that_reaches_for_todays_files_is_refused(code, edits, message, plays_from_a_run):
    def files():
        return {file: file.read_bytes() for file in Path("..").rglob("*.*") if file.suffix in (".py", ".txt", ".db")}

    Path("link").symlink_to(Path("shared").absolute())
    write({"p.py": code.format(Path.cwd()), "../outside.txt": "1"})
    commit()
    played(run=Path("runs/a"))
    write(edits)
    before = files()
    for version in ("HEAD", "runs/a"):
        with nullcontext() if version != "HEAD" and plays_from_a_run else pytest.raises(LabError, match=message):
            played(version)
    assert files() == before


@pytest.mark.parametrize("command", ["match", "compare idle", "check", "pack --context context"])
def test_a_refusal_comes_without_the_failure_that_its_cause_brought(command, capsys):
    write({"keys.py": None})
    assert dispatch([*command.split(), "bots/bot.py@HEAD"]) == 2
    printed = "".join(capsys.readouterr())
    assert "cannot be played as it was" in printed
    assert not any(text in printed for text in ("Traceback", "ModuleNotFoundError", "stopped early"))


def test_a_version_that_ends_as_its_parameters_are_read_is_refused_for_a_file_that_it_tested_for():
    write({"p.py": "import os; assert not os.path.exists('new.txt')", ".git/info/exclude": "new.txt"})
    commit()
    write({"new.txt": ""})
    with pytest.raises(LabError, match=r"cannot be played as it was.*new\.txt"):
        match_config(["p.py@HEAD:size=2"], {}, AllGames())


def test_a_version_that_is_not_refused_shows_its_failure(capsys):
    write({"p.py": "1 / 0"})
    commit()
    dispatch(["match", "p.py@HEAD"])
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize("version", ["HEAD", "runs/a"])
def test_what_a_version_writes_stays_in_its_match(version):
    code = "import os; print(os.path.exists('logs/a.log')); open('logs/a.log', 'w'); open('memory', 'w').write('old')"
    write({"p.py": code, ".git/info/exclude": "logs", "logs/b.log": ""})
    commit()
    played(run=Path("runs/a"))
    write({"memory": None, "logs/a.log": None})
    assert played(version) == played(version) == "False\n"
    assert not Path("memory").exists()


def test_a_run_needs_the_variables_that_it_read(monkeypatch):
    write({"p.py": "import os; print(os.getenv('AMOUNT'), os.getenv('SIZE'))"})
    monkeypatch.setenv("AMOUNT", "5")
    assert played(run=Path("runs/a"), env={"SIZE": "2"}) == played("a", env={"SIZE": "2"}) == "5 2\n"
    with pytest.raises(LabError, match="read SIZE"):
        played("a")
    monkeypatch.delenv("AMOUNT")
    with pytest.raises(LabError, match="read AMOUNT"):
        played("a", env={"SIZE": "2"})


def test_a_project_that_is_reached_through_a_link(tmp_path):
    write({"p.py": "print(open('weights.txt').read())"})
    commit()
    (link := tmp_path / "link").symlink_to(Path.cwd())
    player = Player(name="p", file=link / "p.py", cwd=link)
    Printing(player, link / "runs/a").play()
    write({"p.py": ""})
    assert [Printing(player.model_copy(update={"version": each})).play() for each in ("HEAD", "a")] == ["heavy\n"] * 2


def test_a_submodule_is_played_at_its_own_commit_or_refused(tmp_path):
    write({"../tools/sizes.py": "SIZE = 1", "p.py": "from vendor import sizes; print(sizes.SIZE)"})
    git("-C", "../tools", "init")
    commit("../tools")
    git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "tools"), "vendor")
    commit()
    write({"vendor/sizes.py": "SIZE = 2"})
    commit("vendor")
    assert (played(), played("HEAD")) == ("2\n", "1\n")
    git("submodule", "deinit", "--force", "vendor")
    with pytest.raises(LabError, match="git submodule update"):
        played("HEAD")


def test_a_git_hook_in_a_linked_worktree_finds_the_commit(monkeypatch):
    write({"bots/p.py": "print(1)"})
    commit()
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked/bots")
    monkeypatch.setenv("GIT_DIR", git("rev-parse", "--absolute-git-dir").strip())
    monkeypatch.setenv("GIT_INDEX_FILE", "index-of-the-hook")
    write({"p.py": "print(2)"})
    assert played("HEAD") == "1\n"


def test_untracked_files_past_the_limit_are_played_only_as_data(monkeypatch):
    monkeypatch.setattr(commits, "MAX_UNTRACKED_BYTES", 100)
    write({"p.py": "print(len(open('big').read()))", "big": "x" * 101, ".git/info/exclude": "big"})
    commit()
    with pytest.raises(LabError, match="under `data`"):
        played("HEAD")
    assert played("HEAD", data=[Path("big").absolute()]) == "101\n"


@pytest.mark.parametrize(
    ("policy", "edits", "message"),
    [
        ("bots/bot.py@HEAD~1", {}, "HEAD~1 is no run folder, and no commit of"),
        ("bots/bot.py@--all", {}, "--all is no run folder, and no commit of"),
        ("bots/bot.py@", {}, "Nothing follows bots/bot.py@."),
        ("burner@HEAD", {}, "only a file or a module has earlier versions"),
        ("other.py@HEAD", {"other.py": ""}, "The commit HEAD has no other.py."),
        ("other.py@runs/first", {}, "keeps no source of other.py. It has p.py."),
        ("bots/bot.py@HEAD", {".git/HEAD": ""}, "it cannot be a commit: git says not a git repository"),
    ],
)
def test_a_version_that_cannot_be_had_is_refused_with_the_cause(policy, edits, message, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    write({"p.py": ""})
    played(run=Path("runs/first"))
    write(edits)
    with pytest.raises(LabError) as refusal:
        match_config([policy], {}, AllGames())
    assert message in str(refusal.value)
