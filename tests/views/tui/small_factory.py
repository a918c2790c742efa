"""A replay with the lab's details, written out so that no change to the engine changes it."""

from tests.views.tui.driving import league_replay


def world(has_fuel, made):
    """A drill feeds a furnace, and an inserter takes the plates to an assembler."""
    percents = ([100], [80, 20], [24, 76]) if has_fuel else ([0, 0, 0, 100], [0, 100], [0, 100])
    states = ("working",) * 3 if has_fuel else ("no_fuel", "no_ingredients", "item_ingredient_shortage")
    stopped = 0 if has_fuel else 120
    machines = [
        [0, 0, percents[0], [], [1], 0, "", [["iron-ore", 15]], "", [], stopped],
        [0, 2, percents[1], [], [], 0, "", [["iron-plate", 18.75]], "iron-ore", [["coal", 4]], stopped],
        [1.5, 2.5, [10, 0, 0, 0, 0, 0, 0, 90], [1], [3], 1, "iron-plate"],
        [3.5, 2.5, percents[2], [], [], 1, "", [["iron-gear-wheel", 90]], "iron-plate", [], stopped],
    ]
    return {
        "character": {"x": 7, "y": 3},
        "entities": [
            ["burner-mining-drill", 0, 0, 4, states[0], 2, 2],
            ["stone-furnace", 0, 2, 0, states[1], 2, 2],
            ["inserter", 1.5, 2.5, 2, "waiting_for_source_items", 1, 1],
            ["assembling-machine-2", 3.5, 2.5, 0, states[2], 3, 3],
        ],
        "belts": [[x + 0.5, -0.5, 2] for x in (2, 3, 6, 7)],
        "inventory": {"coal": 480, "pipe": 500},
        "flows_output": {"iron-ore": made, "iron-plate": made, "iron-gear-wheel": made // 2},
        "details": {
            "seconds": 120,
            "flows_input": {"coal": 9, "iron-ore": made, "iron-plate": made},
            "free_slots": 63,
            "time": {"limit": 45, "parts": {"sleeping": 11.5, "walking": 0.5}},
            "machines": machines,
            "power": [[1, 900_000, 42_000]],
            "undergrounds": [[3.5, -0.5, 2, "entrance"], [6.5, -0.5, 2, "exit"]],
        },
    }


def small_factory():
    """Its drill has no fuel from step 1 on, and step 2 fails."""
    steps = []
    for number, code in enumerate(["build()\nsleep(115)", "sleep(120)", "refuel()"]):
        scene = world(has_fuel=number == 0, made=30)
        lab = {"score": 162, "details": scene.pop("details")}
        steps.append({"step": number, "code": code, "score": 162, "wall_ms": 40, "lab": lab, **scene})
    report = (
        "Error occurred:\n  Line 1: refuel()\n\nNameError: name 'refuel' is not defined\nAvailable variables: ['Rail']"
    )
    steps[2] |= {"error": True, "output": f"1: ({report!r},)"}
    replay = league_replay()
    replay["seats"][0] = {"name": "gears", "final_score": 162, "steps": steps}
    replay["seats"][1]["final_score"] = replay["seats"][1]["steps"][0]["score"] = 900
    return replay
