"""The plugin as installed, in pytest processes of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab.views.pytest_plugin.reports import world_report

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "configs"

BROKEN = """
from players.client import FunctionPolicy, main_for

def program(step, observation):
    print("thinking about [/b]")
    return "raise ValueError(6 * 7)"

main_for(lambda: FunctionPolicy(program))
"""
CONFIG = """
rules.max_steps = 1
rounds = 2
players = [{ name = "../x", file = "broken.py" }]
expect = [{ player = "../x", min_score = 0 }, { player = "../x", max_error_steps = 0 }]
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN)
    (tmp_path / "ci.toml").write_text(CONFIG)
    (tmp_path / "temporary").mkdir()

    def run(*arguments):
        # Other installed plugins would take most of the time.
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TMPDIR": str(tmp_path / "temporary")}
        command = [sys.executable, "-m", "pytest", "-p", "cogame_factorio_lab", "-p", "xdist", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_play_fixture(play):
    match = play(EXAMPLES / "my_player.py", "idle", steps=4)
    assert match.scores[0] > match.scores[1]


@pytest.mark.world(task="iron_ore_throughput")
def test_the_world_fixture(world):
    world.run("def half(count):\n    return count // 0")
    assert world.run("x = half(4)").error
    assert "iron_ore_throughput" in repr(world)
    assert "Step 1, score 0: x = half(4)" in (report := world_report(world))
    assert "Step 0, line 2, in half" in report


def test_a_failed_expectation_fails_the_run_with_the_seats_log_and_the_run_resumes(run_pytest, tmp_path):
    code, out = run_pytest("ci.toml", "-n", "2", "--lab-out", "out", "--junitxml", "report.xml")
    assert (code, "1 failed, 2 passed" in out) == (1, True)
    for text in ["ci.toml::expect[2]", "at most 0 error steps", "ValueError: 42", "thinking about [/b]", "2 of 2"]:
        assert text in out
    assert "thinking about" in (tmp_path / "report.xml").read_text()

    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("results.json")}
    code, out = run_pytest("ci.toml", "--lab-out", "out")
    assert (code, "1 failed, 2 passed" in out, len(before)) == (1, True, 2)
    assert before == {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("results.json")}


def test_part_of_a_tournament_is_not_judged_and_leaves_no_folder(run_pytest, tmp_path):
    code, out = run_pytest("ci.toml::open_play-s1-x")
    assert (code, "no expectation was checked" in out) == (0, True)
    assert not list((tmp_path / "temporary").glob("lab-*/run.json"))


def test_a_bad_config_is_one_message(run_pytest, tmp_path):
    (tmp_path / "ci.toml").write_text(CONFIG.replace("rounds", "round"))
    code, out = run_pytest("ci.toml", "-n", "2")
    assert (code, len(out.strip().splitlines())) == (4, 1)
    assert "Did you mean 'rounds'?" in out


def test_a_failing_test_shows_the_steps_of_its_match(run_pytest, tmp_path):
    (tmp_path / "test_mine.py").write_text("def test(play):\n    assert play('broken.py', steps=1).scores[0] > 0")
    code, out = run_pytest()
    assert (code, "ValueError: 42" in out, "thinking about" in out) == (1, True, True)


def test_a_project_that_does_not_use_it_pays_nothing(run_pytest, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test():\n"
        "    ours = {name for name in sys.modules if name.split('.')[0] in ('lab', 'tournament', 'players')}\n"
        "    assert ours == {'lab', 'lab.views', 'lab.views.pytest_plugin'}\n"
    )
    (tmp_path / "other.toml").write_text("[tool]")
    assert "1 passed" in run_pytest()[1]
    assert "not found" in run_pytest("other.toml")[1]


def test_the_summary_counts_reused_steps_unless_play_is_fresh(run_pytest, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("LAB_CACHE_MB")
    (tmp_path / "test_it.py").write_text("def test_it(play):\n    play('idle', 'idle', steps=2, clock='paused')\n")
    assert "Factorio steps reused: 2\n" in run_pytest("test_it.py")[1]
    assert "Factorio steps reused: 0\n" in run_pytest("test_it.py", "--lab-fresh")[1]
