import asyncio

import pytest

from tests.tournament.counting import Counting, write_config
from tournament.config.file import load_config
from tournament.errors import HostFault, LabError
from tournament.game import Outcome
from tournament.play.comparison import run_comparison
from tournament.play.executor import Local
from tournament.records import SeatOutcome
from tournament.run_folder.reader import StoredRun
from tournament.run_folder.writer import claim
from tournament.statistics.sequential import BettingTest


async def compare(folder, new, old, game=None, rounds=100, jobs=2, require=None):
    game, progress = game or Counting(), []
    config = load_config(write_config(folder, {"new": new, "old": old}, f"rounds = {rounds}"), game)
    with claim(folder / "run") as run:
        found = await run_comparison(
            config, Local(game), run, lambda _: None, progress.append, alpha=0.05, require=require, jobs=jobs
        )
    assert [so_far.pairs for so_far in progress] == list(range(1, found.pairs + 1))
    return found


async def test_it_stops_at_the_verdict_whichever_seat_each_policy_has(tmp_path):
    found = await compare(tmp_path, "3", "2", game := Counting(), jobs=1)
    assert (found.verdict, found.wins, found.losses, found.new_mean, found.old_mean) == ("better", 8, 0, 3, 2)
    assert len(game.played) <= 9
    assert len(StoredRun(tmp_path / "run").plan().matches) == 8


async def test_a_pair_starts_only_once_no_verdict_can_come_before_it(tmp_path, monkeypatch):
    monkeypatch.setattr(Local, "default_jobs", lambda self, seats: 16)
    game = Scripted(lambda seed: {"score": 99 if seed == 2 else 101})
    found = await compare(tmp_path, "1", "2", game, jobs=None)
    assert (found.verdict, found.losses, len(game.played)) == ("better", 1, found.pairs)


async def test_it_stops_once_the_pairs_that_are_left_could_bring_no_verdict(tmp_path):
    game = Scripted(lambda seed: {"score": 99 + 2 * (seed % 2)})
    found = await compare(tmp_path, "1", "2", game, rounds=20, jobs=None)
    assert (found.verdict, found.pairs + found.unplayed, len(game.played) <= found.pairs + 2) == ("undecided", 20, True)
    for last in (1, -1):
        test = BettingTest(0.05)
        for difference in [*(2 * (seed % 2) - 1 for seed in range(found.pairs)), *[last] * found.unplayed]:
            test.add(difference)
        assert found.unplayed > 5 and not test.differ


async def test_resuming_goes_on_from_the_stored_pairs(tmp_path):
    assert (await compare(tmp_path, "1", "2", rounds=5)).verdict == "undecided"
    found = await compare(tmp_path, "1", "2", game := Counting())
    assert (found.verdict, found.pairs) == ("worse", 8)
    assert not any(f"-s{seed}-" in match for seed in range(5) for match in game.played)
    assert await compare(tmp_path, "1", "2", game := Counting()) == found
    assert game.played == []


async def test_pairs_count_in_scheduled_order_not_as_they_finish(tmp_path):
    class LossesFinishFirst(Counting):
        async def play(self, match, folder, emit):
            if match.seed >= 10:
                return Outcome((await super().play(match, folder, emit)).seats[::-1], {})
            while len(list(folder.parent.glob("*/results.json"))) < 20:
                await asyncio.sleep(0.01)
            return await super().play(match, folder, emit)

    found = await compare(tmp_path, "3", "2", LossesFinishFirst(), rounds=30, jobs=30)
    assert (found.verdict, found.losses) == ("better", 0)


async def test_a_pair_that_the_host_spoilt_is_left_out(tmp_path):
    class BadSeed(Counting):
        async def play(self, match, folder, emit):
            if match.seed == 2:
                raise HostFault("no luck")
            return await super().play(match, folder, emit)

    found = await compare(tmp_path, "2", "2", BadSeed())
    assert (found.verdict, found.ties, found.faults, found.passed) == ("same", 14, 1, False)


async def test_it_stops_when_the_host_spoils_pair_after_pair(tmp_path):
    class Broken(Counting):
        async def play(self, match, folder, emit):
            raise HostFault("no world")

    found = await compare(tmp_path, "2", "1", Broken())
    assert (found.verdict, found.faults, found.passed) == ("failed", 3, False)
    assert found.problem == "The first 3 pairs were all spoilt, so there is nothing to compare."


class Scripted(Counting):
    """The old policy scores 100. The new one gets the outcome that `new` gives for the seed."""

    def __init__(self, new):
        super().__init__()
        self._new = new

    async def play(self, match, folder, emit):
        await super().play(match, folder, emit)
        outcomes = {"old": {}, "new": self._new(match.seed)}
        seats = (SeatOutcome(**{"score": 100, "steps": 1, **outcomes[player.name]}) for player in match.players)
        return Outcome(tuple(seats), {})


@pytest.mark.parametrize("require", ["better", "not-worse"])
async def test_no_gate_passes_a_lead_on_most_seeds_with_a_lower_mean(tmp_path, require):
    game = Scripted(lambda seed: {"score": 0 if seed % 10 == 9 else 105})
    found = await compare(tmp_path, "1", "2", game, rounds=40, require=require)
    assert (found.verdict, found.wins, found.new_mean, found.passed) == ("undecided", 36, 94.5, False)


async def test_a_gate_passes_a_steady_gain_and_refuses_too_few_seeds(tmp_path):
    found = await compare(tmp_path, "3", "2", require="better")
    assert (found.verdict, found.pairs, found.passed) == ("better", 29, True)
    with pytest.raises(LabError, match="--max-pairs 29 or more"):
        await compare(tmp_path, "3", "2", rounds=28, require="better")


@pytest.mark.parametrize(
    "outcome", [{"fallback_steps": 1}, {"steps": 0, "noop_steps": 3}, {"score": 0, "error_steps": 1}], ids=str
)
async def test_a_policy_that_gets_through_no_step_has_failed(tmp_path, outcome):
    found = await compare(tmp_path, "1", "2", Scripted(lambda seed: outcome))
    assert (found.verdict, found.pairs, found.passed) == ("failed", 3, False)


@pytest.mark.parametrize(
    ("new", "old", "verdict"), [("2 raise", "2", "failed"), ("2 raise", "raise 2", "same"), ("3 raise", "2", "better")]
)
async def test_a_new_crash_fails_unless_the_policy_is_better_for_all_that(tmp_path, new, old, verdict):
    assert (await compare(tmp_path, new, old)).verdict == verdict


async def test_the_verdict_says_what_a_policy_got_from_nothing(tmp_path):
    found = await compare(tmp_path, "1", "2", Scripted(lambda seed: {"score": 200, "unearned": {"coal": 5}}))
    assert (found.verdict, found.unearned) == ("better", {"new": {"coal": 40}})
