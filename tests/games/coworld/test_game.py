import shutil
import sys
from pathlib import Path

import pytest
import tomli_w

from lab.api import Lab, LabError
from lab.games.registry import AllGames
from tests.containers.standin import PYTHON
from tournament.cluster.payloads import MatchRequest
from tournament.config.file import load_config
from tournament.events import MatchFinished, MatchStarted
from tournament.play.schedule import schedule

KEY = "sk-planted-0123456789abcdef"
AUCTION = [sys.executable, "-S", "auction.py"]


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def configure(tmp_path):
    shutil.copy(Path(__file__).with_name("auction.py"), tmp_path)

    def configure(players, **keys):
        (tmp_path / "config.toml").write_text(tomli_w.dumps({**keys, "players": players}))
        return tmp_path / "config.toml"

    return configure


def bidders(count, **variables):
    return [
        {"name": f"bids-{bid}", "command": [*AUCTION, "bid"], "env": {"BID": str(bid), **variables}}
        for bid in range(1, count + 1)
    ]


def test_five_seats_play_a_tournament_that_resumes(lab, configure, tmp_path):
    game = {"name": "auction", "command": AUCTION, "seats": 5, "seed_key": "luck", "env": {"GAME_API_KEY": KEY}}
    game["config"] = {"linger": 600}
    first = lab.run(configure(bidders(5), game=game, rounds=2), out=tmp_path / "run", jobs=2)
    assert "play 5 rounds" in first.plan.notices[0]
    config, events = configure(bidders(5), game=game, rounds=5), []
    run = lab.run(config, out=tmp_path / "run", jobs=2, on_event=events.append)

    assert sum(isinstance(event, MatchStarted) for event in events) == 3
    # Each has had every seat, which triples its bid on average, and the seeds average 2.
    assert [(row.name, row.mean) for row in run.standings] == [(f"bids-{n}", 3 * n + 2) for n in (5, 4, 3, 2, 1)]
    match = run.matches[0]
    assert match.results == {"scores": [1, 4, 9, 16, 25], "names": match.names}
    assert (match.folder / "replay.json").read_bytes() == b"\xff opaque"
    log = (match.folder / "game.log").read_text()
    assert ("Cog-E" in log, "bids-" in log, log.count("[redacted]")) == (True, False, 6)
    assert not any(KEY.encode() in file.read_bytes() for file in run.folder.rglob("*.*"))


def test_each_match_is_new_evidence_and_an_edited_game_is_another_game(lab, configure, tmp_path):
    config = configure(bidders(3, LAST_WORDS="I am off"), game={"command": AUCTION})
    run = lab.run(config, out=tmp_path / "run")
    assert (run["bids-1"].episodes, run["bids-1"].seeds, run["bids-1"].policy_failures) == (2, 2, 2)
    assert run.matches[0].seats[0].failures[0].traceback == "I am off"
    with (tmp_path / "auction.py").open("a") as source:
        source.write("# edited\n")
    assert lab.run(config, out=tmp_path / "run").plan.engine != run.plan.engine


def test_a_game_edited_during_the_run_is_not_scored_as_its_old_version(lab, configure, tmp_path):
    game = shutil.copyfile(tmp_path / "auction.py", tmp_path / "game.py")

    def edit(event):
        if isinstance(event, MatchFinished):
            game.write_text(f"{game.read_text()}# edited\n")

    config = configure(bidders(2), game={"command": [sys.executable, "-S", "game.py"]}, rounds=2)
    run = lab.run(config, out=tmp_path / "run", jobs=1, on_event=edit)
    assert len(run.matches) == 1
    assert "The game was edited" in run.faults[0]


def test_a_game_travels_to_a_worker(configure, tmp_path):
    players = [{"name": "a", "baseline": "idle"}]
    [match] = schedule(load_config(configure(players, game={"command": AUCTION}), AllGames()), AllGames()).matches
    order = MatchRequest.pack(match, AllGames())
    (tmp_path / "auction.py").unlink()
    assert (order.unpack(tmp_path / "worker", AllGames()).game.cwd / "auction.py").is_file()


@pytest.mark.parametrize(("name", "seats"), [("hidden_agenda", 5), ("cooperative_hunting", 6)])
def test_the_example_configs_are_valid(name, seats):
    config = load_config(Path(__file__).parents[3] / "configs" / f"{name}.toml", AllGames())
    assert config.seats == seats
    assert AllGames().pick(config).notices(config) == [
        f"ANTHROPIC_API_KEY is not set, so {config.game.name} goes without it."
    ]


def test_lab_serve_scores_as_the_built_in_game_does(lab, configure, tmp_path):
    players = [{"name": name, "baseline": name} for name in ("burner", "handcraft")]
    game = {"command": [sys.executable, "-m", "lab", "serve"], "config": {"max_steps": 3}}
    built_in = lab.run(configure(players, seed=7, rules={"max_steps": 3}), out=tmp_path / "built-in")
    hosted = lab.run(configure(players, seed=7, game=game), out=tmp_path / "hosted")
    assert hosted.matches[0].scores == built_in.matches[0].scores
    assert min(hosted.matches[0].scores) > 0
    assert lab.run(hosted.folder).plan == hosted.plan


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"config": {"trouble": "crash"}}, "the hammer broke"),
        ({"config": {"trouble": "regret"}}, "wrote results, but failed"),
        ({"config": {"report": 1}}, "a number for each of 2 seats, not [1.0]"),
        ({"config": {"trouble": "hang", "linger": 600}, "timeout_seconds": 0.5}, "the game "),
    ],
)
def test_a_game_that_fails_is_a_fault_and_never_a_score(lab, configure, tmp_path, settings, fault):
    run = lab.run(configure(bidders(2), game={"command": AUCTION, **settings}), out=tmp_path / "run")
    assert (run.matches, run["bids-1"].mean) == ([], None)
    assert fault in run.faults[0]


@pytest.mark.parametrize(
    ("game", "keys", "problem"),
    [
        ({"command": AUCTION, "config": {"trouble": "config"}}, {}, "refused its settings"),
        ({"seats": 2}, {}, "game: needs a command"),
        ({"command": ["./nowhere"]}, {}, "game.command: there is no executable"),
        ({"comand": AUCTION}, {}, "Did you mean 'command'"),
        ({"command": AUCTION, "seats": 5}, {}, "5 seats need 5 players"),
        ({"command": AUCTION, "seats": 2}, {"seats": 1}, "game.seats: disagrees"),
        ({"command": AUCTION}, {"rules": {"max_steps": 3}}, r"rules: .* in \[game.config\]"),
        ({"command": AUCTION, "config": {"tokens": ["a"]}}, {}, "fresh tokens"),
    ],
)
def test_bad_settings_stop_the_run(lab, configure, tmp_path, game, keys, problem):
    with pytest.raises(LabError, match=problem):
        lab.run(configure(bidders(2), game=game, **keys), out=tmp_path / "run")


@pytest.mark.parametrize("game_in_image", [True, False])
def test_images_and_commands_play_together(standin, configure, tmp_path, monkeypatch, game_in_image):
    image = {"image": standin.image, "command": [PYTHON, "-c", (tmp_path / "auction.py").read_text()]}
    monkeypatch.setenv("BID", "7")
    players = [*bidders(1), {**image, "name": "boxed", "command": [*image["command"], "bid"], "pass_env": ["BID"]}]
    with Lab() as lab:
        run = lab.run(configure(players, game=image if game_in_image else {"command": AUCTION}), out=tmp_path / "run")
    assert (run.faults, run.matches[0].scores) == ([], [1, 14])
    assert not standin.containers()
