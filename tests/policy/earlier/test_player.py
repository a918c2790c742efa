import shutil
import subprocess
from pathlib import Path

import pytest

from lab.api import Lab, LabError
from lab.games.registry import AllGames
from lab.tools.inputs import Request, match_config

KEY = "hunter2-of-my-own"
FILES = {
    "bots/bot.py": f"""
import importlib, pathlib, sys
from players.client import FunctionPolicy, main_for, param
sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "shared"))
API_KEY = "{KEY}"
parts = [importlib.import_module("plans").NAME, open("weights.txt").read(), len(open(".env").read()), len(API_KEY)]
parts.append(param("size", 1))
main_for(lambda: FunctionPolicy(lambda step, observation: f"print({{parts}})"))
""",
    "shared/plans.py": "NAME = 'old'",
    "weights.txt": "heavy",
    ".env": "TOKEN=a-token-in-dotenv",
    ".gitignore": ".env\nruns\n__pycache__",
}


def git(*arguments):
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *author, *arguments], check=True, capture_output=True, text=True).stdout


def programs(match):
    return [seat.steps[0].code for seat in match.seats]


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def _original(tmp_path_factory, lab):
    """A project with one commit and one run, and since then an edit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("project"))
        for name, text in FILES.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        git("init")
        git("add", ".")
        git("commit", "-m", "First")
        lab.play("bots/bot.py:size=2", steps=1, out="runs/first")
        Path("shared/plans.py").write_text("NAME = 'new'")
        return Path.cwd()


@pytest.fixture(autouse=True)
def _in_a_copy(_original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(_original, tmp_path / "my project"))


def test_a_commit_and_a_run_play_with_their_own_helpers_and_stay_fixed(lab):
    git("add", "shared")
    status = git("status", "--short")
    match = lab.play("bots/bot.py", "bots/bot.py@HEAD", "bots/bot.py@first", "bots.bot@HEAD:size=3", steps=1, out="b")
    assert match.names == ["bot", "bot@HEAD", "bot@first", "bot@HEAD:size=3"]
    played = [("new", 1), ("old", 1), ("old", 2), ("old", 3)]
    assert programs(match) == [f"print({[name, 'heavy', 23, len(KEY), size]})" for name, size in played]
    assert git("status", "--short").replace("?? b/\n", "") == status

    git("commit", "-m", "Second")
    shutil.rmtree(Request.parse(["b"], None, {}).load(AllGames()).players[1].earlier_copy.folder)
    assert [each.folder for each in lab.run("b").matches] == [match.folder]
    assert not Path("b/attempts").exists()


def test_a_run_keeps_python_alone_and_no_secret():
    kept = [path for path in Path("runs/first").glob("sources/*/code/**/*") if path.is_file()]
    assert sorted(path.name for path in kept) == ["bot.py", "plans.py"]
    stored = b"".join(path.read_bytes() for path in Path("runs/first").rglob("*") if path.is_file())
    assert KEY.encode() not in stored and b"a-token-in-dotenv" not in stored


def test_a_config_names_a_version_of_a_file_that_is_gone():
    Path("bots/bot.py").unlink()
    Path("old.toml").write_text('[[players]]\nname = "old"\nfile = "bots/bot.py@HEAD"')
    [player] = Request.parse(["old.toml"], None, {}).load(AllGames()).players
    assert player.file.read_text() == FILES["bots/bot.py"]


def test_a_version_that_reaches_todays_code_is_stopped(lab):
    Path("fixed.py").write_text(f"import sys\nsys.path.insert(0, {str(Path('shared').absolute())!r})\nimport plans")
    git("add", ".")
    git("commit", "-m", "Second")
    with pytest.raises(LabError, match=r"fixed@HEAD read today's .*plans.py"):
        lab.play("fixed.py@HEAD", steps=1)


@pytest.mark.parametrize(
    ("policy", "edits", "message"),
    [
        ("bots/bot.py@HEAD~1", {}, "HEAD~1 is no run folder, and no commit of"),
        ("bots/bot.py@--all", {}, "--all is no run folder, and no commit of"),
        ("bots/bot.py@", {}, "Nothing follows bots/bot.py@."),
        ("burner@HEAD", {}, "only a file or a module has earlier versions"),
        ("other.py@HEAD", {"other.py": ""}, "The commit HEAD has no other.py."),
        ("other.py@runs/first", {}, "keeps no source of other.py. It has bots/bot.py."),
        ("bots/bot.py@first", {"weights.txt": "light"}, "weights.txt, which has changed or gone since"),
        ("bots/bot.py@first", {"bots/bot.py": "API_KEY = 'another'"}, "had a secret that the run left out"),
        ("bots/bot.py@HEAD", {".git/HEAD": ""}, "it cannot be a commit: git says not a git repository"),
    ],
)
def test_a_version_that_cannot_be_had_is_refused_with_the_cause(policy, edits, message, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    for name, text in edits.items():
        Path(name).write_text(text)
    with pytest.raises(LabError) as refusal:
        match_config([policy], {}, AllGames())
    assert message in str(refusal.value)
