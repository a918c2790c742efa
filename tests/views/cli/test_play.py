"""`lab run`, `lab match` and `lab engine` on the real game."""

import json
import os
import shutil
import signal
import socket
import time
from pathlib import Path

import psutil
import pytest
from factorio_rcon import RCONClient

EXAMPLES = Path(__file__).parents[3] / "configs"


def write_policy(name, body):
    header = "from players.client import FunctionPolicy, main_for\n\ndef program(step, observation):\n"
    Path(name).write_text(f"{header}    {body}\n\nmain_for(lambda: FunctionPolicy(program))\n")


def write_config(steps, *sources, tail=""):
    players = [f'[[players]]\nname = "p{n}"\n{source}\n' for n, source in enumerate(sources)]
    Path("config.toml").write_text("\n".join([f"rules.max_steps = {steps}", *players, tail]))


def test_with_no_config_a_users_file_plays_the_baselines_and_resumes(lab):
    shutil.copy(EXAMPLES / "my_player.py", ".")
    code, out, err = lab("run", "my_player.py")
    [folder] = Path("runs").iterdir()
    rows = json.loads(lab("standings", folder, "--format", "json")[1])
    assert [row["name"] for row in rows if row["name"] != "my_player"] == ["burner", "handcraft", "idle"]
    [mine] = [row for row in rows if row["name"] == "my_player"]
    assert (code, mine["episodes"], mine["error_steps"]) == (0, 3, 0)
    assert mine["mean"] > 0
    assert "[6/6]" in err
    assert "\x1b" not in out + err

    code, again, err = lab("run", folder, "my_player.py")
    assert (code, again) == (0, out)
    assert "Played 0 matches, and kept 6 from the run folder" in err


def test_a_broken_policy_shows_its_traceback_once_and_fails_its_expectation(lab):
    write_policy("broken.py", "return 1 / 0")
    Path("dead.py").write_text("import not_a_module")
    expect = '[[expect]]\nplayer = "p0"\nbeats = "p2"'
    write_config(2, 'file = "broken.py"', 'file = "dead.py"', 'baseline = "idle"', tail=expect)
    code, out, err = lab("run", "config.toml")
    assert (code, err.count("return 1 / 0"), err.count("import not_a_module")) == (1, 1, 1)
    assert "Expectation failed: p0 should beat p2" in err
    assert "3 of 3 matches" in out


def test_a_match_explains_a_failed_step_and_keeps_earlier_results(lab):
    write_policy("mine.py", 'return "print(6 * 7)\\nraise ValueError(str(40 + 3))" if step == 1 else "quiet = 1"')
    code, out, _ = lab("match", "mine.py", "idle", "--steps", 3, "--out", "out")
    first = Path("out/results.json").read_text()
    assert (code, json.loads(first)["error_steps"]) == (0, [1, 0])
    for text in ["Seat 0: mine", "Seat 1: idle", "print(6 * 7)", "42", "ValueError: 43", "world embedded"]:
        assert text in out

    assert lab("match", "idle", "--steps", 1, "--out", "out")[0] == 0
    assert json.loads(Path("out/replay.json").read_text())["names"] == ["idle"]
    assert first in [path.read_text() for path in Path("out").rglob("results.json")]


def test_a_loud_step_is_abridged_and_steps_that_the_harness_answered_are_counted(lab):
    write_policy("loud.py", 'return "for n in range(60): print(n + 1000)\\nx = 1 / 0" if step == 0 else None')
    out = lab("match", "loud.py", "--steps", 3)[1]
    assert [text in out for text in ("1000", "1030", "1059", "ZeroDivisionError")] == [True, False, True, True]
    assert "more lines, which --show all prints" in out
    assert "loud gave no program on 2 steps" in out
    assert "1030" in lab("match", "loud.py", "--steps", 1, "--show", "all")[1]


def test_a_policy_that_cannot_start_fails_a_comparison_even_when_it_resumes(lab):
    Path("dead.py").write_text("import not_a_module")
    for _ in range(2):
        code, out, _ = lab("compare", "dead.py", "idle", "--steps", 1, "--out", "out")
        assert (code, out) == (1, "failed: dead failed at every step, so there is nothing to compare.\n")


def test_a_match_that_cannot_be_scored_is_exit_1_with_no_results(lab):
    write_policy("edits_itself.py", 'print("# edited", file=open(__file__, "a"), flush=True); return "pass"')
    code, _, err = lab("match", "edits_itself.py", "--steps", 1, "--out", "out")
    assert (code, list(Path("out").rglob("results.json"))) == (1, [])
    assert "edits_itself was edited during the run" in err
    assert "It is not scored." in err


def test_compare_stops_at_its_verdict_which_decides_the_exit_code(lab):
    flags = ["--steps", 1, "--alpha", 0.5, "--out", "out"]
    code, out, err = lab("compare", "idle", "burner", *flags)
    assert (code, out.split(":")[0]) == (1, "worse")
    assert "lower on 4 of 4 seeds" in out and "in open_play, on world embedded" in out
    assert "evidence 100%" in err

    code, out, _ = lab("compare", "idle", "burner", *flags, "--max-pairs", 2, "--format=json")
    assert (code, json.loads(out)["verdict"], json.loads(out)["losses"]) == (0, "undecided", 2)


def test_a_gate_plays_enough_seeds_to_meet_a_rare_failure_or_refuses(lab):
    pytest.importorskip("fsim", reason="only its episodes are quick enough")
    gate = ["compare", "idle", "idle", "--task", "construct_smelting_line", "--alpha", 0.5, "--require"]
    code, _, err = lab(*gate, "better", "--max-pairs", 6)
    assert (code, "--max-pairs 7 or more" in err, Path("runs").exists()) == (2, True, False)
    for require, expected in [("not-worse", 0), ("better", 1)]:
        code, out, _ = lab(*gate, require, "--format=json", "--out", "out")
        assert (code, json.loads(out)["verdict"], json.loads(out)["pairs"]) == (expected, "same", 7)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_keeps_finished_matches_and_leaves_no_process(start_lab, number, code):
    write_policy("slow.py", 'open("thinking", "w").close(); __import__("time").sleep(600)')
    write_config(1, 'baseline = "idle"', 'baseline = "idle"', 'file = "slow.py"')
    Path("players").mkdir()  # an author's own package must not shadow the lab's
    Path("players/__init__.py").touch()
    process = start_lab("run", "config.toml", "--out", "run", "--jobs", "1")
    while not Path("thinking").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    descendants = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, number)
    _, err = process.communicate(timeout=30)
    assert (process.returncode, len(list(Path("run").rglob("results.json")))) == (code, 1)
    assert "--out run" in err
    assert "Traceback" not in err
    _, alive = psutil.wait_procs(descendants, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_ctrl_c_prints_a_comparisons_estimate_as_unproven(start_lab):
    process = start_lab("compare", "handcraft", "idle", "--steps", "2", "--alpha", "1e-9")
    assert any("so far); evidence" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=30)
    assert (process.returncode, out[:11]) == (130, "unproven: +"), out


def test_the_engine_answers_rcon_until_ctrl_c(start_lab):
    process = start_lab("engine", "--port", "0")
    port = int(process.stderr.readline().partition("127.0.0.1:")[2].partition(".")[0])
    client = RCONClient("127.0.0.1", port, "factorio")
    assert client.send_command("/sc rcon.print(6 * 7)") == "42"
    client.close()
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


def test_the_engine_on_a_port_in_use_is_exit_2(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = lab("engine", "--port", taken.getsockname()[1])
    assert code == 2
    assert "Cannot listen on 127.0.0.1" in err


def test_serve_without_its_config_is_exit_2(lab, monkeypatch):
    monkeypatch.delenv("COGAME_CONFIG_URI", raising=False)
    code, _, err = lab("serve")
    assert code == 2
    assert "COGAME_CONFIG_URI" in err
