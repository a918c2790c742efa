"""A step ends in time however much work its commands are, and says which count ended it."""

import pytest

SEARCHING = """ore = nearest(Resource.IronOre)
tries = 0
while True:
    tries += 1
    try:
        x = nearest_buildable(Prototype.BurnerMiningDrill, BuildingBox(width=40, height=40), ore)
    except Exception:
        pass
"""
ONE_LONG_COMMAND = "x = connect_entities(Position(x=0, y=-20), Position(x=4000, y=-900), Prototype.TransportBelt)"


@pytest.mark.parametrize("program", [SEARCHING, f"tries = 0\nwhile True:\n    tries += 1\n    {ONE_LONG_COMMAND}"])
async def test_costly_commands_time_out_at_the_same_point_every_time(open_seat, program):
    outcomes = []
    for _ in range(2):
        seat = await open_seat(program_timeout_seconds=0.5)
        stopped, after = await seat.run(program), await seat.run("print(tries)")
        assert (stopped.timeout_cause, stopped.decided_by_machine, after.error) == ("work", False, False)
        assert "TimeoutError" in stopped.output
        assert any("more work than its time limit" in warning for warning in stopped.warnings)
        outcomes.append((stopped.observation_json, after.observation_json))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("program", "cause", "by_machine"),
    [
        ("sleep(1)", None, False),
        ("sleep(100)", "simulated_time", False),
        ("while True:\n    pass", "real_time", True),
        ("import os\nos._exit(1)", None, True),
    ],
)
async def test_an_outcome_says_whether_the_machine_decided_it(open_seat, program, cause, by_machine):
    outcome = await (await open_seat(program_timeout_seconds=0.3)).run(program)
    assert (outcome.timeout_cause, outcome.decided_by_machine) == (cause, by_machine)
