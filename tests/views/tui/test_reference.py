from tests.views.tui.driving import league_replay, replaying, using


async def test_the_reference_is_searched_from_any_view(tmp_path):
    async with using(replaying(tmp_path, league_replay())) as user:
        await user.press("f1")
        await user.sees("Reference", "What is worth making")
        await user.press(*"gear")
        await user.sees("iron-gear-wheel", "Price 12.61")
        await user.press("down")
        await user.sees("iron_gear_wheel_throughput  task", without="Price 12.61")
        await user.press(*"[/qqqqqq")
        await user.sees("Nothing")
        await user.press("escape")
        await user.sees("Steps", without="Reference")


async def test_the_console_completes_a_name_and_looks_it_up(tmp_path):
    async with using(replaying(tmp_path, league_replay())) as user:
        await user.press("5", "enter", *"place_e")
        editor = user.app.focused
        await user.sees("Tab: place_entity ↓ place_entity_next_to")
        await user.press("down", "tab", *"(Prototype.stonef")
        await user.sees("Tab: StoneFurnace")
        await user.press("tab")
        assert editor.text == "place_entity_next_to(Prototype.StoneFurnace"
        await user.press("f1")
        await user.sees("stone-furnace", "Price 13.4")
        await user.press("escape", "tab")
        assert user.app.focused is not editor
