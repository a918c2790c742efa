"""The cache of steps, as the commands use it."""

import json
from pathlib import Path

import pytest

MATCH = ("match", "bot.py", "--clock", "paused", "--steps")


@pytest.fixture(autouse=True)
def _with_a_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("LAB_CACHE_MB")


def write_bot(*programs):
    header = "from players.client import FunctionPolicy, main_for\n"
    Path("bot.py").write_text(f"{header}main_for(lambda: FunctionPolicy(lambda step, _: {programs!r}[step]))\n")


def steps_in(folder):
    [seat, *_] = json.loads(Path(folder, "replay.json").read_bytes())["seats"]
    return [step | {"wall_ms": 0} for step in seat["steps"]]


def test_a_run_says_what_it_reused_and_fresh_leaves_the_cache_alone(lab):
    write_bot("print(nearest(Resource.Coal))", "sleep(3)")
    assert "Reused 0 of 2 steps." in lab(*MATCH, 2, "--fresh", "--out", "fresh")[2]
    assert lab("verify", "fresh")[0] == 0
    assert lab("cache")[1].startswith("0 steps, 0.0 MB of 1,000 MB, in ")

    assert "Reused 2 of 4 steps." in lab(*MATCH, 2, "bot.py")[2]
    assert "Reused 2 of 2 steps." in lab(*MATCH, 2, "--out", "reused")[2]
    assert steps_in("reused") == steps_in("fresh")

    Path("cache/steps/notes.txt").touch()
    assert "Removed 4 steps" in lab("cache", "clear")[2]
    assert (lab("cache")[1][:8], Path("cache/steps/notes.txt").exists()) == ("0 steps,", True)


def test_a_match_whose_reused_step_does_not_repeat_is_played_again_from_nothing(lab):
    draw = b"__import__('os').urandom(8).hex()".hex()
    write_bot(f"luck = eval(bytes.fromhex({draw!r}))\nprint(luck)", "again = 1\nprint(luck)")
    lab(*MATCH, 1)
    code, _, err = lab(*MATCH, 2, "--out", "longer")
    first, second = steps_in("longer")
    assert (code, first["output"]) == (0, second["output"])
    assert "step 0 was reused" in err
    assert "Reused 0 of 2 steps." in err


def test_a_folder_that_cannot_be_used_is_named_and_costs_only_the_reuse(lab):
    Path("cache").touch()
    code, _, err = lab("match", "idle", "--steps", 1)
    assert (code, err.count("Steps cannot be kept in"), lab("cache")[0]) == (0, 1, 2)


def test_a_bad_limit_is_refused(lab, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_MB", "2GB")
    code, _, err = lab("cache")
    assert (code, "LAB_CACHE_MB must be a whole number" in err) == (2, True)
