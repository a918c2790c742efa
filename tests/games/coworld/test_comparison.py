import pytest

from lab.api import LabError
from tests.games.coworld.test_game import AUCTION, bidders
from tournament.run_folder.reader import StoredRun

TUNABLE = """
import os
import auction
from players.parameters import param

os.environ["BID"] = str(param("bid", 1, choices=[-1, 1, 9]))
if "COWORLD_PLAYER_WS_URL" in os.environ:
    auction.bid()
"""


def test_both_sides_get_the_same_seats_partners_and_roles(lab, configure, tmp_path):
    config = configure(bidders(3), game={"command": AUCTION, "seats": 3, "vary": {"luck": [0, 50]}})
    found = lab.compare("bids-3", "BIDS-1", config=config, max_pairs=4, out=tmp_path / "run")

    assert (found.new, found.old, found.pairs, found.wins) == ("bids-3", "old bids-1", 4, 4)
    seated = [" ".join(each.name for each in match.players) for match in StoredRun(tmp_path / "run").plan().matches]
    assert [names.replace("bids-3", "old bids-1") for names in seated[::2]] == seated[1::2]


def test_a_tuning_finds_the_best_bid_and_drops_one_that_forfeits(lab, configure, tmp_path):
    (tmp_path / "tunable.py").write_text(TUNABLE)
    config = configure(bidders(1), game={"command": AUCTION, "seats": 2})
    keys = {"trials": 3, "seeds": 1, "max_pairs": 1, "out": tmp_path / "run"}
    tuning = lab.tune(tmp_path / "tunable.py", config=config, **keys)

    assert {trial.params["bid"]: trial.state for trial in tuning.trials} == {
        1: "finished",
        9: "finished",
        -1: "dropped",
    }
    assert (tuning.best.params, tuning.confirmation.wins) == ({"bid": 9}, 1)


@pytest.mark.parametrize(
    ("old", "keys", "problem"), [("bids2", {}, "Did you mean 'bids-2'"), ("low", {"steps": 3}, "--steps")]
)
def test_a_slip_is_named(lab, configure, old, keys, problem):
    config = configure(bidders(2), game={"command": AUCTION, "baselines": ["low"]})
    with pytest.raises(LabError, match=problem):
        lab.compare("bids-1", old, config=config, **keys)


def test_only_a_hosted_game_takes_a_config(lab, configure):
    with pytest.raises(LabError, match=r"has no \[game\] table"):
        lab.compare("burner", "idle", config=configure([{"name": "idle", "baseline": "idle"}]))
