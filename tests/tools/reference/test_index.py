import random

import pytest

from lab.tools.reference import look_up, search
from lab.tools.reference.completion import complete
from lab.tools.reference.facts import facts
from players import fle_api
from tournament.errors import LabError


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Iron Plates", "iron-plate"),
        ("Prototype.IronPlate", "iron-plate"),
        ("iron_plate", "iron-plate"),
        ("green circuits", "electronic-circuit"),
        ("batteries", "battery"),
        ("UndergroundPipe", "pipe-to-ground"),
        ("`move_to(position)`", "move_to"),
        ("place entity", "place_entity"),
        ("pipe", "pipe"),
        ("Pipe", "Pipe"),
        ("furnace", "Furnace"),
        ("Furnace.fuel", "Furnace"),
        ("Direction.UP", "Direction"),
        ("NO_FUEL", "EntityStatus"),
        ("Technology.Automation", "automation"),
        ("open play", "open_play"),
        ("sulfuric_acid_throughput", "sufuric_acid_throughput"),
        (" ", "contents"),
    ],
)
def test_a_name_is_found_as_people_type_it(typed, name):
    assert look_up(typed).name == name


def test_every_name_that_a_program_has_from_fle_has_a_page():
    of_the_evaluator = {"log", "player_location", "prototype_by_name"}
    for name in set(fle_api.__all__) - facts().from_library.keys() - of_the_evaluator:
        assert look_up(name).markdown().startswith("# ")


@pytest.mark.parametrize(
    ("typed", "hint"), [("plase_entity", "place_entity"), ("drill", "burner-mining-drill"), ("zzz", "--search")]
)
def test_an_unknown_name_gets_the_nearest(typed, hint):
    with pytest.raises(LabError, match=f"nothing called '{typed}'.*{hint}"):
        look_up(typed)


def test_any_text_gives_a_page_or_one_message():
    generator = random.Random(0)
    pieces = ["iron", "Prototype", ".", "(", "[", "\\", "*", " ", "é", "\n", "s", "Furnace", "-", "\0", "x" * 150]
    for _ in range(100):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 4)))
        try:
            assert look_up(text) in search(text)
        except LabError as error:
            assert "\n" not in str(error)


def test_a_search_puts_names_before_text():
    assert [page.name for page in search("extract")] == ["extract_item", "tools", "pickup_entity"]
    assert [page.name for page in search("unhashable dict")] == ["connect_entities"]


def test_completion_knows_fles_names_and_what_earlier_programs_made():
    earlier = ["oven = place_entity(Prototype.StoneFurnace)", "def broken(:"]
    assert complete("place_entity(Prototype.burnerm") == [("BurnerMiningDrill", 7)]
    assert [each.name for each in complete("print(oven.furn", earlier)] == ["furnace_result", "furnace_source"]
