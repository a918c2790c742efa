"""FLE's own bugs, the warnings about them, and the ways round them that docs/reference/fidelity.md gives."""

PLANT = """
plant = place_entity(Prototype.ChemicalPlant, position=Position(x=6.5, y=6.5))
plant = set_entity_recipe(plant, RecipeName.LightOilCracking)
"""


async def test_poles_reach_a_chemical_plant_by_way_of_a_free_tile_beside_it(seat):
    await seat.run(PLANT + "pole = place_entity(Prototype.MediumElectricPole, position=Position(x=0.5, y=-6.5))")
    for target in ("plant", "plant.position"):
        refused = await seat.run(f"connect_entities(pole, {target}, Prototype.MediumElectricPole)")
        assert "unhashable type: 'dict'" in refused.output
    joined = await seat.run(
        "poles = connect_entities(pole, plant.position.left(3), Prototype.MediumElectricPole)\n"
        "assert get_entity(Prototype.ChemicalPlant, plant.position).electrical_id == poles.id"
    )
    assert not joined.error, joined.output


async def test_a_chemical_plant_turns_the_opposite_way_and_the_step_says_so(seat):
    await seat.run(PLANT)
    turned = await seat.run("rotate_entity(plant, Direction.LEFT)")
    assert "Set the recipe first" in turned.output
    assert ["opposite" in warning for warning in turned.warnings if "rotate_entity" in warning] == [True]
    assert "RIGHT" in (await seat.run("print(get_entity(Prototype.ChemicalPlant, plant.position).direction)")).output


async def test_picking_up_a_machine_warns_of_what_it_destroys(seat, smelter):
    await seat.run(smelter + "sleep(20)")
    assert (await seat.run("pickup_entity(drill)")).warnings == []
    (warning,) = (await seat.run("pickup_entity(furnace)")).warnings
    assert "destroyed what was in the stone-furnace" in warning and " iron-plate" in warning


async def test_a_walk_beyond_the_recorded_map_makes_the_step_unreliable(seat):
    looked = await seat.run("print(nearest(Resource.Water), get_entities(position=Position(x=300, y=0), radius=50))")
    walked = await seat.run("move_to(Position(x=0, y=-70))")
    assert (looked.unreliable, walked.unreliable) == (False, True)
    assert "beyond the recorded map" in walked.warnings[0]
