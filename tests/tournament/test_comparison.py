import asyncio

from tests.tournament.counting import Counting, write_config
from tournament.comparison import run_comparison
from tournament.config.file import load_config
from tournament.errors import HostFault
from tournament.executor import Local
from tournament.game import Outcome
from tournament.run_folder.writer import claim


async def compare(folder, new, old, game=None, rounds=100, jobs=2):
    game, progress = game or Counting(), []
    config = load_config(write_config(folder, {"new": new, "old": old}, f"rounds = {rounds}"), game)
    with claim(folder / "run") as run:
        found = await run_comparison(config, Local(game), run, lambda _: None, progress.append, alpha=0.05, jobs=jobs)
    assert [so_far.pairs for so_far in progress] == list(range(1, found.pairs + 1))
    return found


async def test_it_stops_at_the_verdict_whichever_seat_each_policy_has(tmp_path):
    found = await compare(tmp_path, "3", "2", game := Counting(), jobs=1)
    assert (found.verdict, found.wins, found.losses, found.new_mean, found.old_mean) == ("better", 8, 0, 3, 2)
    assert len(game.played) <= 9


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
    assert (found.verdict, found.ties, found.faults) == ("same", 14, 1)
