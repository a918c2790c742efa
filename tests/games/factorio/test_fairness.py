"""What a match does so that programs and policies can neither cheat nor harm."""

from pathlib import Path

import pytest

from tournament.config.model import Config, Player
from tournament.errors import LabError


async def test_unpaid_time_stays_in_the_results_but_is_not_counted(play, policy):
    harvest = "ore = nearest(Resource.CopperOre)\\nmove_to(ore)\\nharvest_resource(ore, quantity={})"
    played = await play(policy(f"return '{harvest}'.format([5, 80000][step])"))
    (seat,) = played.outcome.seats
    assert 0 < seat.score == played.steps()[0].score < 100 < 100_000 < played.results["scores"][0]
    assert "more time than its steps had" in seat.unreliable
    assert played.replay["seats"][0]["lab"]["score_before_overdraft"] == seat.score


async def test_unearned_items_keep_their_score_and_mark_the_seat(play, policy):
    program = "place_entity_next_to(Prototype.SteelChest, Position(x=4 * {step}, y=0), Direction.UP)"
    played = await play(policy(f"return f'{program}'"))
    (seat,) = played.outcome.seats
    assert seat.unearned == played.replay["seats"][0]["lab"]["unearned"] == {"steel-chest": 2}
    assert seat.unreliable == "it got 2 steel-chest from nothing."


async def test_policies_see_only_aliases(play, write):
    source = """
        from players.client import Policy, main_for
        class Nosy(Policy):
            def on_welcome(self, welcome): print(welcome["name"])
            def program(self, step, observation): raise ValueError
            def on_done(self, result): print(*sorted(result["names"]))
        main_for(Nosy)
    """
    played = await play(write("nosy.py", source), "idle")
    lines = (played.folder / "seat-0.log").read_text().splitlines()
    assert lines[0].startswith("Cog-") and lines[-1] == "Cog-A Cog-B"
    assert played.results["names"] == ["p0", "p1"]
    assert [seat.fallback_steps for seat in played.outcome.seats] == [2, 0]
    assert [[step.fallback for step in played.steps(seat)] for seat in (0, 1)] == [[True] * 2, [False] * 2]


async def test_without_confinement_play_stops_unless_it_is_waived(game, play, policy, write, monkeypatch):
    monkeypatch.setattr("lab.games.factorio.game.confinement_problem", lambda: "There is none here. Use --unconfined.")
    with pytest.raises(LabError, match="--unconfined") as raised:
        await game.prepare(game.resolve(Config(players=[Player(name="p", baseline="idle")])), print)
    assert raised.value.exit_code == 2
    with pytest.raises(LabError, match="--unconfined"):
        await play("idle")

    monkeypatch.setattr(game, "confined", False)
    program = f"print(open({str(write('note', 'in reach'))!r}).read())"
    assert "in reach" in (await play(policy(f"return {program!r}"))).steps()[0].output


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="the system does not count time in its queue")
async def test_waiting_for_a_processor_is_not_charged_as_thinking(play, write):
    source = """
        import os, subprocess, sys, time
        from players.client import Policy, main_for

        class Crowded(Policy):
            def program(self, step, observation):
                if step:
                    time.sleep(1.1)
                    return "pass"
                os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
                rivals = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(4)]
                end = time.monotonic() + 1.2
                while time.monotonic() < end:
                    pass
                for rival in rivals:
                    rival.kill()
                return "pass"

        main_for(Crowded)
    """
    played = await play(write("crowded.py", source))
    steps = played.replay["seats"][0]["steps"]
    assert played.steps()[0].think_seconds >= 1.2
    assert [step["lab"].get("think_seconds", 0) > 0 for step in steps] == [False, True]
