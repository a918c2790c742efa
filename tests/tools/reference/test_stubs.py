import re

from mypy import api

from lab.tools.reference.facts import tool_notes

RIGHT = """
def build(spots: list[Position]) -> float:
    for machine in get_entities({Prototype.BurnerMiningDrill, Prototype.StoneFurnace}):
        insert_item(Prototype.Coal, machine, machine.fuel[Prototype.Coal])
    kinds = {prototype for prototype in Prototype if prototype.entity_class}
    print(get_entities(kinds), Resource.Coal[0], Prototype.Boiler.WIDTH, sqrt(2), UP)
    return place_entity(Prototype.Boiler, position=spots[0].left(2) + Position(1, 2)).connection_points[0].x
"""
WRONG = [
    "move_to(3, 4)",
    "slep(5)",
    "place_entity(Prototype.StoneFurnase)",
    "place_entity(Prototype.Coal)",
    "place_entity(Prototype.StoneFurnace).drop_position",
    "insert_item(Prototype.Coal, Position(x=1, y=2))",
    "harvest_resource(nearest(Resource.Coal), amount=5)",
    "Position(x=1)",
    "as_program(build, 4)",
]


def test_a_type_checker_passes_right_calls_and_catches_each_wrong_one(tmp_path):
    examples = [
        f"def use_{name}() -> None:\n" + re.sub(r"(?m)^(?=.)", "    ", notes.example)
        for name, notes in tool_notes().items()
    ]
    right = "\n".join(
        ["from players._harness.sending.program import as_program", "from players.fle_api import *", *examples, RIGHT]
    )
    (file := tmp_path / "bot.py").write_text("\n".join([right, *WRONG]))
    report, _, _ = api.run(["--strict", "--config-file=", f"--cache-dir={tmp_path}", str(file)])
    first = right.count("\n") + 2
    assert {int(line) for line in re.findall(r":(\d+): error", report)} == set(range(first, first + len(WRONG))), report
