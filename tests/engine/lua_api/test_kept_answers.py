"""Within one command the engine keeps its answers, but never past a change."""

CHEST = "local chest = surface.create_entity{name = 'wooden-chest', position = {10.5, 10.5}, force = 'player'} "
AROUND = "surface.find_entities_filtered{area = {{9, 9}, {12, 12}}}"


def test_a_setter_is_seen_at_once(lua):
    arm = "local arm = surface.create_entity{name = 'inserter', position = {10.5, 10.5}, force = 'player'} "
    before, after = lua(
        arm + "local y = arm.drop_position.y arm.direction = 4 return y .. ' ' .. arm.drop_position.y"
    ).split()
    assert float(before) > 10.5 > float(after)


def test_a_method_is_seen_at_once(lua):
    script = "local store = chest.get_inventory(1) local was = store.is_empty() store.insert{name = 'coal', count = 2} "
    assert lua(CHEST + script + "return tostring(was) .. ' ' .. store.get_contents().coal") == "true 2"


def test_what_a_script_does_to_an_answer_stays_its_own(lua):
    contents = "chest.get_inventory(1).get_contents()"
    script = f"{contents}.coal = 9 table.remove({AROUND}) return tostring({contents}.coal) .. ' ' .. #{AROUND}"
    assert lua(CHEST + script) == "nil 1"


def test_a_search_follows_the_character(lua):
    walker = "local walker = surface.create_entity{name = 'character', position = {10, 10}, force = 'player'} "
    script = f"local was = #{AROUND} walker.teleport{{30, 10}} return was .. ' ' .. #{AROUND}"
    assert lua(walker + script) == "1 0"
