"""The baselines, played as tournaments play them."""

import pytest

pytestmark = pytest.mark.slow


async def play_baselines(play, **settings):
    played = await play("burner", "handcraft", "idle", **settings)
    assert played.failures == []
    assert [event for seat in range(3) for event in played.steps(seat) if event.error or event.warnings] == []
    burner, handcraft, idle = played.results["scores"]
    assert burner > handcraft > idle == 0
    return played


@pytest.mark.parametrize(("seed", "max_steps"), [(0, 30), (1, 8), (2, 1)])
async def test_open_play(play, seed, max_steps):
    await play_baselines(play, seed=seed, max_steps=max_steps)


async def test_both_working_baselines_meet_the_iron_plate_quota(play):
    played = await play_baselines(play, task="iron_plate_throughput", max_steps=8)
    assert played.results["throughputs"] == played.results["scores"]
    assert played.results["scores"][1] >= 16


async def test_they_fit_their_programs_to_the_timeout(play):
    await play_baselines(play, game_speed=1, max_steps=10)


async def test_they_take_the_arguments_of_the_leagues_baselines(play, tmp_path):
    calls = ["HandcraftPolicy(1, 7)", "HandcraftPolicy(furnaces=99)", "BurnerPolicy(sleep_seconds=7)"]
    files = [tmp_path / f"policy_{number}.py" for number in range(len(calls))]
    for file, call in zip(files, calls, strict=True):
        imports = "from players.burner_player import *\nfrom players.handcraft_player import *\n"
        file.write_text(f"{imports}main_for(lambda: {call})\n")
    played = await play(*files, max_steps=3)
    steps = [played.steps(seat) for seat in range(len(calls))]
    assert played.failures == [] and not any(step.error for seat in steps for step in seat)
    one, many, burner = (seat[0].code for seat in steps)
    assert "range(1)" in one and "range(10)" in many
    assert one.endswith("sleep(7)\n") and burner.endswith("sleep(7)\n")
