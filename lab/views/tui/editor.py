"""The console's editor."""

from textual import events
from textual.widgets import TextArea
from textual.widgets.text_area import TextAreaTheme

from lab.views.tui.theme import CODE_STYLES

_SAMPLE = """\
ore = nearest(Resource.IronOre)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, direction=Direction.DOWN, position=ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
insert_item(Prototype.Coal, drill, quantity=10)
insert_item(Prototype.Coal, furnace, quantity=10)
sleep(30)
print(inspect_inventory(furnace))"""


class ProgramEditor(TextArea):
    """Tab moves on, as in every other pane, so Enter does the indenting. Typing or pasting replaces the sample."""

    def __init__(self) -> None:
        super().__init__(_SAMPLE, language="python", show_line_numbers=True, classes="pane")
        self.register_theme(TextAreaTheme("lab", syntax_styles=CODE_STYLES))
        self.theme = "lab"

    def set_program(self, code: str) -> None:
        self.replace(code, (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def on_focus(self) -> None:
        self._select_sample()

    def on_paste(self) -> None:
        self._select_sample()  # again, since a click may have come between

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default().stop()
            start, end = sorted(self.selection)
            before = self.document.get_line(start[0])[: start[1]]
            indent = before[: len(before) - len(before.lstrip())] + "    " * before.rstrip().endswith(":")
            self.replace(f"\n{indent}", start, end, maintain_selection_offset=False)

    def _select_sample(self) -> None:
        if self.text == _SAMPLE:
            self.selection = self.selection._replace(start=self.document.end, end=(0, 0))
