"""Real processes, observed as in a match. What they read decides whether their version still holds."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.versions.printing import Printing
from tournament.config.model import Player
from tournament.game import Edited

PYTHON = (sys.executable, "bot.py")
MACHINE = "import platform; platform.platform()"  # which starts `uname`
FILES = {
    "plan.txt": "5",
    "plans/a.txt": "5",
    "lib/helper.py": "AMOUNT = 5",
    "../common/plan.txt": "5",
    "d.sh": f"cat plan.txt $1 > /dev/null; echo played >> trace.log; {sys.executable} bot.py",
}


class Project:
    def __init__(self, home, code, command=PYTHON):
        self.home, self.command = home, command
        for name, text in {**FILES, "bot.py": f"import os, sys\n{code}"}.items():
            self.write(name, text)

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def resume(self):
        self.game = Printing(Player(name="p", command=self.command, cwd=self.home), self.home / "runs/a")
        return self.game.version

    def play(self):
        return self.game.play()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "v1/bots"


@pytest.mark.parametrize(
    ("code", "edited"),
    [
        ("open('plan.txt').read()", "plan.txt"),
        ("open('../common/plan.txt').read()", "../common/plan.txt"),
        ("import shutil; os.makedirs('t/plan.txt'); shutil.rmtree('t'); open('plan.txt')", "plan.txt"),
        ("open('plan.txt', 'r+').read()", "plan.txt"),
        ("sys.path.insert(0, 'lib'); import importlib; importlib.import_module('helper')", "lib/helper.py"),
        ("sys.path.append('lib'); import helper", "helper.py"),
        ("import pathlib; list(pathlib.Path('plans').glob('*.txt'))", "plans/b.txt"),
        ("os.path.exists('override.txt')", "override.txt"),
        ("import pathlib; (pathlib.Path('plans') / f'{1 + 1}.md').is_file()", "plans/2.md"),
        ("os.path.exists('../common/override.txt')", "../common/override.txt"),
        ("os.path.getsize('plan.txt')", "plan.txt"),
        ("try: __import__('ex' + 'tra')\nexcept ImportError: pass", "extra/__init__.py"),
        ("try: import extra\nexcept ImportError: pass", "extra.py"),
        ("os.system('cat plans/*')", "plans/b.txt"),
        ("import ctypes.util; ctypes.CDLL(ctypes.util.find_library('c')).fopen(b'plan.txt', b'r')", "plan.txt"),
    ],
)
def test_a_version_ends_with_what_was_read_and_returns_when_that_is_undone(home, code, edited):
    project = Project(home, code)
    first = project.resume()
    project.play()
    assert project.resume() == first
    project.write(edited, "50")
    assert project.resume() != first
    project.write(edited, FILES[edited]) if edited in FILES else (home / edited).unlink()
    shutil.rmtree(home / "extra", ignore_errors=True)
    assert project.resume() == first


def test_what_it_did_not_read_changes_nothing(home, monkeypatch):
    project = Project(
        home, "import urllib.request as r; r.getproxies(); os.getenv('AMOUNT'), os.getenv('API_KEY')\n" + MACHINE
    )
    monkeypatch.setenv("API_KEY", "first-key")
    monkeypatch.setenv("AMOUNT", "private-amount")
    first = project.resume()
    project.play()
    assert not any("private-amount" in file.read_text() for file in home.glob("runs/a/versions/*"))
    project.write("plan.txt", "50")
    project.write("new.py", "")
    monkeypatch.setenv("UNRELATED", "1")
    monkeypatch.setenv("API_KEY", "second-key")
    assert project.resume() == first
    monkeypatch.setenv("AMOUNT", "50")
    assert project.resume() != first


@pytest.mark.parametrize("name", ["LAB_COUNT", "TERMINAL_ORE", "THINKING_TOKENS", "COLUMNS", "DB_PASSWORD"])
@pytest.mark.parametrize("first", ["", "dict(os.environ); "])
def test_any_variable_that_is_read_by_name_counts(home, monkeypatch, name, first):
    project = Project(home, f"{first}os.environ[{name!r}]")
    monkeypatch.setenv(name, "5")
    monkeypatch.setenv("TERM_SESSION_ID", "one terminal")
    version = project.resume()
    project.play()
    monkeypatch.setenv("TERM_SESSION_ID", "another")
    assert project.resume() == version
    monkeypatch.setenv(name, "50")
    assert project.resume() != version


def test_the_hook_replaces_none_of_pythons_functions(home):
    project = Project(
        home, "import posix; print([n for n in dir(posix) if getattr(os, n, 0) not in (0, getattr(posix, n))])"
    )
    project.resume()
    assert project.play() == "['__doc__', '__loader__', '__name__', '__spec__', 'environ']\n"


def test_its_own_log_and_cache_are_no_edits_but_a_change_to_the_cache_is(home):
    code = """
import tempfile
os.makedirs("logs", exist_ok=True)
os.listdir("."), os.listdir("logs")
open(f"logs/{os.getpid()}.txt", "w").close()
print(os.getpid(), file=open("trace.txt", "a"))
count = int(open("count").read()) if os.path.exists("count") else 0
with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
    file.write(str(count + 1))
os.replace(file.name, "count")
"""
    project = Project(home, code)
    first = project.resume()
    for _ in range(3):
        project.play()
    assert project.resume() == first
    project.write("count", "99")
    assert project.resume() != first


def test_a_database(home):
    def execute(statement):
        with closing(sqlite3.connect(home / "plans.db")) as database:
            database.executescript(statement)

    project = Project(home, "import sqlite3; sqlite3.connect('plans.db').execute('select * from plans')")
    execute("create table plans (amount)")
    first = project.resume()
    project.play()
    assert project.resume() == first
    execute("insert into plans values (50)")
    assert project.resume() != first


def test_an_installed_package(home):
    project = Project(home, "sys.path.append('../site-packages'); import planner")
    project.write("../site-packages/planner/__init__.py", "")
    project.write("../site-packages/planner-1.dist-info/RECORD", "planner/__init__.py,sha256=a,0")
    first = project.resume()
    project.play()
    assert project.resume() == first
    (home / "../site-packages/planner-1.dist-info").rename(home / "../site-packages/planner-2.dist-info")
    assert project.resume() != first


@pytest.mark.parametrize(("package", "holds"), [("players", True), ("planner", False)])
def test_a_new_file_matters_to_an_unknown_package_but_not_to_the_installed_harness(home, package, holds):
    project = Project(home, f"sys.path.insert(0, '../site-packages'); import {package}")
    project.write(f"../site-packages/{package}/__init__.py", "")
    first = project.resume()
    project.play()
    project.write("notes.txt", "")
    assert (project.resume() == first) is holds


@pytest.mark.parametrize("edited", ["plan.txt", "../common/plan.txt", "plans/new.md", ".settings", "LAB_AMOUNT"])
def test_a_shell_script_depends_on_all_that_it_might_read(home, monkeypatch, edited):
    project = Project(home, "", ("sh", "d.sh", "./../common/plan.txt"))
    first = project.resume()
    project.play(), project.play()
    monkeypatch.setenv("TERM_SESSION_ID", "another terminal")
    project.write("cup.toml", "rounds = 2\n[[players]]")
    assert project.resume() == first
    monkeypatch.setenv(edited, "50") if edited.isupper() else project.write(edited, "50")
    assert project.resume() != first


def test_a_quick_edit_between_matches_is_played_and_noticed(home):
    project = Project(
        home, "sys.dont_write_bytecode = False; sys.path.append('lib'); import helper; print(helper.AMOUNT)"
    )
    project.resume()
    assert project.play() == "5\n"
    before = (home / "lib/helper.py").stat()
    project.write("lib/helper.py", "AMOUNT = 6")
    os.utime(home / "lib/helper.py", ns=(before.st_atime_ns, before.st_mtime_ns))  # as within one second
    with pytest.raises(Edited, match=r"helper\.py"):
        project.play()
    assert project.game.printed == "6\n"


def test_a_shell_script_whose_folder_changes_as_it_plays_is_played_again(home):
    project = Project(home, "", ("sh", "-c", "sleep 0.02; echo 1 >> plan.txt"))
    first = project.resume()
    project.play()
    assert "plan.txt changed while p played" in project.game.notices[0]
    assert project.resume() != first


def test_a_copy_depends_on_its_own_files(home, tmp_path):
    project = Project(home, "open('plan.txt'), open('../common/plan.txt')")
    first = project.resume()
    project.play()
    for name, edited in (("v2", "plan.txt"), ("v3", "../common/plan.txt"), ("v4", "unread.txt")):
        project.home = shutil.copytree(home.parent, tmp_path / name) / "bots"
        project.write(edited, "50")
        assert (project.resume() == first) == (edited == "unread.txt")
