"""Prompt policies in whole matches and runs."""

import json
import sys
import threading
import zipfile

import pytest
import tomli_w

from lab.api import Lab, LabError
from lab.games.factorio.game import Factorio
from lab.replay.decisions import read_decision
from lab.views.cli.commands import dispatch
from tests.model_server import GOOD, INPUT_TOKENS, KEY, OUTPUT_TOKENS, SILENCE
from tournament.config.file import load_config
from tournament.events import Notice
from tournament.play.schedule import schedule

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


def configure(folder, players, **keys):
    (folder / "config.toml").write_text(tomli_w.dumps({**keys, "players": players}))
    return folder / "config.toml"


def contents(folder):
    for file in folder.rglob("*"):
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as archive:
                yield from map(archive.read, archive.namelist())
        elif file.is_file():
            yield file.read_bytes()


def test_four_providers_ask_at_once_and_no_trouble_costs_a_strike(lab, model_server, tmp_path, monkeypatch):
    routes = ["anthropic", "bedrock", "openai", "league"]
    everyone = threading.Barrier(len(routes))
    model_server.before_answering = lambda request: "Step 0 (" in str(request.body) and everyone.wait()
    leak = json.dumps({"code": f"print({KEY!r})", "say": KEY, "note": KEY})
    for route in routes:
        for name, value in model_server.variables(route).items():
            monkeypatch.setenv(name, value)
        model_server.scripts[route] += [leak, "no", GOOD, "no", "no", 429, 500, GOOD, 401]
    players = [{"name": f"real-{route}", "prompt": "Win.", "provider": route, "fallback": "idle"} for route in routes]
    config, events = configure(tmp_path, players, seats=4, rules={"max_steps": 6}), []
    try:
        run = lab.run(config, out=tmp_path / "run", on_event=events.append)
    finally:
        everyone.abort()

    [match] = run.matches
    for seat in match.seats:
        assert [step.decision.cause or step.decision.source for step in seat.steps] == [
            *("llm", "retry", "parse", "llm", "http", "http")
        ]
        assert (seat.noop_steps, seat.fallback_steps, seat.failures) == (0, 3, [])
        assert [each.reply for each in seat.steps[1].decision.exchanges] == ["no", GOOD]
        row = run[seat.name]
        assert (row.model_calls, row.input_tokens, row.never_asked) == (9, 6 * INPUT_TOKENS, False)
    assert len([event for event in events if isinstance(event, Notice)]) == len(routes)
    decision = match.replay["seats"][0]["steps"][1]["lab"]["decision"]
    assert (decision["say"], "note" in decision) == ("hello", False)
    assert not any(KEY.encode() in content for content in contents(run.folder))
    assert "real-" not in str(model_server.requests)


def test_a_silent_model_is_given_up_on_before_the_deadline(lab, model_server, tmp_path):
    model_server.scripts["openai"] += [SILENCE]
    players = [{"name": "llm", "baseline": "llm", "env": model_server.variables("openai")}]
    config = configure(tmp_path, players, rules={"max_steps": 1, "step_deadline_seconds": 8})
    [seat] = lab.run(config, out=tmp_path / "run").matches[0].seats
    assert (seat.steps[0].decision.cause, seat.noop_steps, seat.failures) == ("timeout", 0, [])


def test_the_cap_holds_across_matches_and_raising_it_plays_on(lab, model_server, tmp_path):
    players = [{"name": "llm", "baseline": "llm", "env": model_server.variables("openai")}]
    keys, events = {"rounds": 2, "rules": {"max_steps": 2}}, []
    config = configure(tmp_path, players, max_model_calls=3, **keys)
    for _ in range(2):  # the second time, nothing is played
        run = lab.run(config, out=tmp_path / "run", jobs=2, on_event=events.append)
        assert len(model_server.requests["openai"]) == run["llm"].model_calls == 3
    causes = [step.decision.cause for match in run.matches for step in match.seats[0].steps]
    assert (causes.count("budget"), run["llm"].noop_steps) == (1, 0)
    [notice] = [event.message for event in events if isinstance(event, Notice)]
    assert "cap of 3 calls" in notice

    run = lab.run(configure(tmp_path, players, max_model_calls=5, **keys), out=tmp_path / "run")
    assert (run["llm"].model_calls, run["llm"].fallback_steps) == (4, 0)
    spent = json.loads((run.folder / "spending.json").read_text())
    assert (spent["calls"], spent["tokens"]) == (5, 5 * (INPUT_TOKENS + OUTPUT_TOKENS))


def test_without_credentials_it_scores_as_its_fallback_and_says_so(lab, tmp_path, monkeypatch, dead_end, capsys):
    image = {"name": "image", "command": [sys.executable, "-m", "players"], "env": {"PLAYER_SCRIPTED": "burner"}}
    config = configure(tmp_path, [{"name": "mine", "prompt": "Win."}, image], rules={"max_steps": 1})
    run = lab.run(config, out=tmp_path / "run")
    assert run["mine"].mean == run["image"].mean > 0
    assert (run["mine"].never_asked, run["mine"].fallback_rate, run["image"].never_asked) == (True, 1, False)
    assert "mine has no credentials, so it will never ask a model" in run.plan.notices[0]
    assert dispatch(["standings", str(run.folder)]) == 0
    assert "never asked a model" in capsys.readouterr().out

    game, player = lab.executor.game, run.plan.players[0]
    monkeypatch.setenv("OPENAI_BASE_URL", dead_end)
    assert player not in schedule(load_config(config, game), game).plan.players  # so the run is not resumed


@pytest.mark.parametrize(
    ("variables", "prompted"),
    [({"PLAYER_SCRIPTED": " LLM"}, True), ({"PLAYER_SCRIPTED": "burner", "PLAYER_PROMPT": ""}, False)],
)
def test_the_lab_reads_a_players_switches_as_its_image_does(tmp_path, variables, prompted):
    image = {"name": "image", "command": [sys.executable, "-m", "players"], "env": variables}
    config = load_config(configure(tmp_path, [image]), Factorio())
    assert any("never ask a model" in notice for notice in Factorio().notices(config)) == prompted


@pytest.mark.parametrize(
    ("player", "problem"),
    [
        ({"prompt": "é" * 4001}, "prompt: may have at most 4000 characters"),
        ({"prompt": " \n"}, "must not be empty"),
        ({"prompt": "Win.", "provider": "antropic"}, "Did you mean 'anthropic'"),
        ({"prompt": "Win.", "fallback": "llm"}, "unknown fallback"),
        ({"prompt": "Win.", "env": {"PLAYER_MAX_OUTPUT_TOKENS": "lots"}}, "must be a whole number"),
        ({"baseline": "burner", "model": "m"}, "burner asks no model"),
    ],
)
def test_a_bad_player_is_refused_before_play(lab, tmp_path, player, problem):
    with pytest.raises(LabError, match=problem):
        lab.run(configure(tmp_path, [{"name": "mine", **player}]), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_what_a_policy_sends_as_its_decision_is_not_trusted():
    for sent in (None, "llm", {"source": "oracle"}, {"source": "llm", "usage": {"calls": -1}}):
        assert read_decision(sent) is None
    assert read_decision({"source": "llm", "say": "\ud800" * 500}).say == "?" * 120
