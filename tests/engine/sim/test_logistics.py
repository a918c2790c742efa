"""Where items and fluids go, and what stops them."""

import pytest

from lab.engine.sim.status import Status
from tests.engine.sim.rigs import MINUTE, Rig, items_in, on_lanes

LEFT, RIGHT = 0, 1


def feed(rig, *lanes, item="coal", ticks=MINUTE):
    for _ in range(ticks):
        for lane in lanes:
            lane.line.insert(item, lane.place(0))
        rig.run(1)


def test_a_straight_belt_holds_four_items_a_lane_and_a_turn_fewer_inside():
    rig = Rig()
    straight, bent = rig.belts(0, 0, ">>>>>"), rig.belts(0, 5, ">>vvv")
    feed(rig, *straight[0].lanes, *bent[0].lanes)
    assert on_lanes(*straight) == (20, 20)
    assert on_lanes(*bent) == (21, 18)


def test_an_item_takes_32_ticks_a_tile():
    rig = Rig()
    belts = rig.belts(0, 0, ">" * 10)
    belts[0].insert("coal", 1)
    rig.run(32 * 7 + 16)
    assert [belt.item_count("coal") for belt in belts] == [0] * 7 + [1, 0, 0]


def test_a_drill_drops_on_the_near_lane_and_an_inserter_on_the_far():
    rig = Rig()
    rig.ore("stone", [0], [1])
    rig.build("burner-mining-drill", 1, 2, coal=5)
    rig.build("wooden-chest", 0, 7, coal=50)
    rig.inserter(0, 6, "^", "burner-inserter")
    by_drill, by_inserter = rig.belts(0, 0, ">>"), rig.belts(0, 5, ">>")
    rig.run(MINUTE)
    assert (on_lanes(*by_drill)[LEFT], on_lanes(*by_inserter)[RIGHT]) == (0, 0)
    assert min(on_lanes(*by_drill)[RIGHT], on_lanes(*by_inserter)[LEFT]) >= 5


def test_a_belt_from_the_side_fills_only_the_nearer_lane():
    rig = Rig()
    main, side = rig.belts(0, 0, ">>>>"), rig.belts(1, -2, "vv")
    feed(rig, *side[0].lanes)
    assert on_lanes(*main)[LEFT] >= 10
    assert on_lanes(*main)[RIGHT] == 0


def test_only_one_lane_gets_past_the_hood_of_an_underground_belt():
    rig = Rig()
    side = rig.belts(0, -2, "vv")
    rig.underground(0, 0, ">", is_entrance=False)
    onward = rig.belts(1, 0, ">>>")
    for _ in range(20):
        feed(rig, side[0].lanes[LEFT], item="stone", ticks=30)
        feed(rig, side[0].lanes[RIGHT], item="coal", ticks=30)
    assert {item for belt in onward for item in items_in(belt)} == {"stone"}


@pytest.mark.parametrize(("distance", "arrives"), [(1, True), (5, True), (6, False)])
def test_underground_belts_reach_five_tiles(distance, arrives):
    rig = Rig()
    entrance = rig.underground(0, 0, ">", is_entrance=True)
    rig.underground(distance, 0, ">", is_entrance=False)
    (beyond,) = rig.belts(distance + 1, 0, ">")
    feed(rig, *entrance.lanes, ticks=600)
    assert on_lanes(beyond) == ((4, 4) if arrives else (0, 0))


def test_a_splitter_deals_in_turn_keeps_lanes_and_uses_the_way_that_is_open():
    rig = Rig()
    (source,) = rig.belts(0, 0, ">")
    rig.world.create("splitter", (1.5, 1), 2)
    short, long = rig.belts(2, 0, ">" * 5), rig.belts(2, 1, ">" * 20)
    feed(rig, source.lanes[LEFT], ticks=8 * 20)
    rig.run(1000)
    assert (on_lanes(*short), on_lanes(*long)) == ((10, 0), (10, 0))
    feed(rig, source.lanes[LEFT])
    assert (on_lanes(*short), on_lanes(*long)) == ((20, 0), (80, 0))


def test_a_backed_up_splitter_takes_from_both_sides_alike():
    rig = Rig()
    (one,), (other,) = rig.belts(0, 0, ">"), rig.belts(0, 1, ">")
    rig.world.create("splitter", (1.5, 1), 2)
    rig.belts(2, 0, ">>")
    rig.inserter(4, 0, ">", "burner-inserter", coal=50)
    chest = rig.build("steel-chest", 5, 0)
    for _ in range(600):
        feed(rig, *one.lanes, item="stone", ticks=15)
        feed(rig, *other.lanes, item="iron-ore", ticks=15)
    assert chest.item_count("stone") == pytest.approx(chest.item_count("iron-ore"), abs=6)
    assert chest.item_count("stone") > 80


def test_items_go_round_a_loop_for_ever():
    rig = Rig()
    loop = rig.belts(0, 0, ">>vv<<^^")
    loop[1].insert("coal", 1)
    visits = []
    for _ in range(200):
        rig.run(8)
        visits += [index for index, belt in enumerate(loop) if belt.item_count("coal")]
    assert len(visits) == 200
    assert set(visits[-50:]) == set(range(8))


@pytest.mark.parametrize("fast_belts", [0, 3])
def test_a_full_loop_circles_at_the_speed_of_its_slowest_belts(fast_belts):
    rig = Rig()
    loop = rig.belts(0, 0, ">>>>vv<<<<^^")
    for x in range(1, 1 + fast_belts):
        rig.world.destroy(loop[x])
        loop[x] = rig.build("fast-transport-belt", x, 0, ">")
    loop[7].insert("stone", 1)
    feed(rig, *(lane for belt in loop for lane in belt.lanes))
    full = on_lanes(*loop)
    assert full[LEFT] * 64 >= 8 * 256 + 4 * 295

    sightings = []
    for _ in range(MINUTE):
        feed(rig, *loop[7].lanes, ticks=1)
        sightings.append(loop[7].item_count("stone"))
    assert on_lanes(*loop) == full
    assert sum(sightings) == pytest.approx(MINUTE * 4 / full[LEFT], abs=32)  # four of its items are on each belt


def test_an_inserter_takes_the_few_items_that_it_wants_from_a_full_loop():
    rig = Rig()
    loop = rig.belts(0, 0, ">>vv<<^^")
    feed(rig, loop[1].lanes[LEFT], item="stone", ticks=25)
    feed(rig, *loop[1].lanes)
    rig.inserter(1, 3, "v", "burner-inserter", coal=5)
    furnace = rig.build("electric-furnace", 1, 5)
    rig.run(MINUTE)
    assert items_in(furnace) == {"stone": 4}


@pytest.mark.parametrize(("researched", "capacity"), [(False, 54), (True, 94)])
def test_a_furnace_holds_more_than_a_stack_of_ore(researched, capacity):
    rig = Rig(researched)
    rig.ore("iron-ore", range(2), range(1, 3))
    rig.build("burner-mining-drill", 1, 2, coal=50)
    by_drill, by_hand = rig.build("stone-furnace", 1, 0), rig.build("electric-furnace", 9, 0)
    rig.run(10 * MINUTE)
    assert (by_drill.item_count("iron-ore"), by_hand.insert("iron-ore", 200)) == (capacity, capacity)
    assert by_hand.input.slot(0) == ("iron-ore", capacity)


def test_an_assembler_has_room_for_what_several_inserters_bring_at_once():
    rig = Rig(researched=True)
    assembler = rig.build("assembling-machine-2", 0, 0, recipe="iron-gear-wheel")
    assert (assembler.input.insert("iron-plate", 500), assembler.insert("iron-plate", 500)) == (100, 44)


def test_a_new_burner_inserter_shows_its_starting_charge_until_that_is_used():
    rig = Rig()
    source, arm = rig.build("wooden-chest", 0, 0), rig.inserter(1, 0, ">", "burner-inserter", coal=1)
    rig.build("wooden-chest", 2, 0)
    assert arm.energy == 400_000
    rig.run(MINUTE)
    assert (arm.energy, arm.item_count("coal")) == (pytest.approx(385_020), 1)
    source.insert("stone", 10)
    rig.run(MINUTE)
    assert (round(arm.energy), arm.item_count("coal")) == (1675, 0)


@pytest.mark.parametrize("name", ["boiler", "splitter", "pump", "steam-engine", "burner-mining-drill"])
@pytest.mark.parametrize("corner", [4, -4])
def test_four_quarter_turns_bring_a_building_back(name, corner):
    rig = Rig()
    building = rig.build(name, corner, corner)
    start = building.position
    for direction in (2, 4, 6, 0):
        rig.world.turn(building, direction)
        assert max(abs(now - then) for now, then in zip(building.position, start, strict=True)) <= 0.5
    assert building.position == start


def test_inserters_stock_a_furnace_with_two_ore_and_five_fuel():
    rig = Rig()
    rig.sunshine()
    rig.build("wooden-chest", -3, 0, iron_ore=500, coal=100, copper_plate=5)
    inserter = rig.inserter(-2, 0, ">")
    furnace = rig.build("stone-furnace", 0, 0)
    rig.run(10 * MINUTE)
    assert items_in(furnace) == {"iron-ore": 2, "coal": 5, "iron-plate": 100}
    assert (furnace.status, inserter.status) == (Status.FULL_OUTPUT, Status.WAITING_FOR_SPACE_IN_DESTINATION)


def test_a_burner_inserter_feeds_itself_and_a_filter_lets_one_item_by():
    rig = Rig()
    rig.sunshine()
    source = rig.build("wooden-chest", 0, 0, coal=100, stone=10)
    burner, coal_chest = rig.inserter(1, 0, ">", "burner-inserter"), rig.build("wooden-chest", 2, 0)
    rig.inserter(-1, 0, "<", "filter-inserter").set_filter(0, "stone")
    stone_chest = rig.build("wooden-chest", -2, 0)
    rig.run(5 * MINUTE)
    assert (items_in(source), items_in(stone_chest)) == ({}, {"stone": 10})
    assert coal_chest.item_count("coal") + burner.item_count("coal") + rig.used("coal")() == 100
    assert rig.used("coal")() == 2


def test_a_drill_with_nowhere_to_drop_leaves_one_item_and_waits():
    rig = Rig()
    rig.ore("stone", [0], [0])
    drill = rig.build("burner-mining-drill", 0, 0, coal=5)
    rig.run(MINUTE)
    assert (drill.status, rig.made("stone")()) == (Status.WAITING_FOR_SPACE_IN_DESTINATION, 2)
    chest = rig.build("wooden-chest", -1, -2)
    rig.run(241)
    assert chest.item_count("stone") == 2


def test_ore_runs_out():
    rig = Rig()
    ore = rig.ore("stone", range(-1, 1), range(-1, 1), amount=3)
    drill, chest = rig.build("burner-mining-drill", 0, 0, coal=5), rig.build("wooden-chest", -1, -2)
    rig.run(2 * MINUTE)
    assert (drill.status, chest.item_count("stone")) == (Status.NO_MINABLE_RESOURCES, 12)
    assert not any(tile.valid for tile in ore)


def test_poles_power_what_they_cover_for_as_long_as_they_are_wired():
    rig = Rig()
    rig.build("solar-panel", -2, 0)
    poles = [rig.build("small-electric-pole", x, 0) for x in (0, 7, 14)]
    near, far = rig.build("small-lamp", 16, 0), rig.build("small-lamp", 17, 0)
    rig.run(1)
    assert (near.status, far.status) == (Status.TURNED_OFF_DURING_DAYTIME, Status.NO_POWER)
    rig.world.destroy(poles[1])
    assert near.status == Status.NO_POWER
    rig.build("medium-electric-pole", 7, 1)
    rig.run(1)
    assert near.status == Status.TURNED_OFF_DURING_DAYTIME


@pytest.mark.parametrize(("distance", "arrives"), [(10, True), (11, False)])
def test_pipes_to_ground_reach_ten_tiles_under_other_pipes(distance, arrives):
    rig = Rig()
    rig.build("offshore-pump", -1, 0, "<")
    rig.build("pipe-to-ground", 0, 0, "<")
    crossing, far_end = rig.build("pipe", 4, 0), rig.build("pipe-to-ground", distance, 0, ">")
    rig.run(60)
    assert crossing.fluid_boxes[0].contents() is None
    assert far_end.fluid_boxes[0].contents() == (("water", 100) if arrives else None)


def test_a_stalled_factory_has_nothing_on_its_schedule():
    rig = Rig()
    rig.ore("iron-ore", [0], [1])
    rig.build("burner-mining-drill", 1, 2, coal=50)
    rig.belts(0, 0, ">>>>")
    rig.inserter(4, 0, ">", "burner-inserter", coal=5)
    rig.build("stone-furnace", 6, 1, coal=50)
    rig.run(20 * MINUTE)
    assert rig.made("iron-plate")() == 100
    assert rig.world.schedule.next_due() == float("inf")
