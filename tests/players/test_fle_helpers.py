import pytest

from players import fle_helpers as H

DRILL = {"name": "burner-mining-drill", "status": "no_fuel", "position": {"x": 16, "y": 71.0}}
CHEST = {"name": "wooden-chest", "status": "normal"}
OBSERVATION = {
    "entities": [DRILL, CHEST],
    "inventory": {"coal": 440},
    "score": 868.0,
    "raw_text": "text",
    "last_program": {"code": "x", "output": "NameError", "error": True},
}


def test_reads_an_observation():
    assert H.inventory(OBSERVATION) == {"coal": 440}
    assert (H.inventory_count(OBSERVATION, "coal"), H.inventory_count(OBSERVATION, "wood")) == (440, 0)
    assert H.entities_named(OBSERVATION, "wooden-chest") == [CHEST]
    assert H.entities_with_status(OBSERVATION, {"no_fuel", "working"}) == [DRILL]
    assert H.entities_with_status(OBSERVATION, "no_fuel") == [DRILL]
    assert (H.entity_position(DRILL), H.entity_position(CHEST)) == ((16.0, 71.0), None)
    assert (H.score(OBSERVATION), H.raw_text(OBSERVATION)) == (868.0, "text")
    assert H.last_program_failed(OBSERVATION) and H.last_output(OBSERVATION) == "NameError"
    assert H.get_in(OBSERVATION, "entities", 0, "position", "x") == 16
    assert H.get_in(OBSERVATION, "entities", 5, "name", default="none") == "none"


@pytest.mark.parametrize(
    "observation",
    [
        {},
        None,
        dict.fromkeys(OBSERVATION),
        dict.fromkeys(OBSERVATION, True),
        {"entities": [3], "inventory": {"coal": "many"}, "score": "high", "raw_text": 5, "last_program": "none"},
    ],
)
def test_tolerates_missing_and_malformed_fields(observation):
    assert H.inventory(observation) == {} and H.inventory_count(observation, "coal") == 0
    assert H.entities(observation) == H.entities_with_status(observation, ["working"]) == []
    assert H.score(observation) == 0 and H.last_program(observation) == {}
    assert H.last_output(observation) == H.raw_text(observation) == ""
    assert not H.last_program_failed(observation)
