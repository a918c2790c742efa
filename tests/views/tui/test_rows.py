from textual.app import App

from lab.views.tui.rows import Heading, Rows


class Names(Rows[str]):
    def headings(self):
        return [Heading("", 12, left=True)]

    def cells(self, item):
        return [item]


async def test_names_that_differ_only_in_their_number_are_not_cut_alike():
    async with (app := App()).run_test() as pilot:
        await app.mount(names := Names("Names", "names"))
        names.show(["productivity-module", "productivity-module-2", "productivity-module-3"])
        await pilot.pause()
        shown = " ".join(names.render_line(y).text for y in range(4)).split()
    assert shown == ["productivit…", "productiv…-2", "productiv…-3"]
