"""A seat's world after a step: the map, what is stalled, and what was built, made and is carried."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lab.replay.scene import Scene
from lab.text import number
from lab.views.tui.facts import FactPanes
from lab.views.tui.map.pane import MapPane
from lab.views.tui.scenes import SceneLookup, scene_after
from lab.views.tui.tabs.episode import STEP_KEYS, StepKeys


class FactoryView(StepKeys):
    """The map of a seat's world, with stalled machines, production and inventory"""

    KEYS: ClassVar = {
        "h j k l": "Pan, as the arrows do. A click names a machine",
        "+ - 0": "Zoom in or out; fit the factory",
        "Enter": "Go to the next stalled machine, of the chosen row",
        **STEP_KEYS,
        "Colours": "Red needs a program to mend it; amber waits. @ is you",
        "Ground": "Iron slate, copper brown, coal black, stone tan, oil violet",
    }
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "visit", show=False)]

    def compose(self) -> ComposeResult:
        self._map, self._other = MapPane(), MapPane(id="second")
        self._facts = FactPanes(self._map)
        yield from (self._map, self._other, self._facts)

    def enter(self) -> None:
        self.screen.set_focus(self._map)

    def redraw(self) -> None:
        cursor = self.cursor
        cursor.choose_step(last=True)
        scene = self._show_map(self._map, cursor.seat_index).scene or Scene()
        self.set_class(self.paired_with is not None, "paired")
        if self.paired_with is not None:
            self._show_map(self._other, self.paired_with)
        step = cursor.step_of(cursor.seat_index)
        earlier = scene_after(cursor.board, cursor.match, cursor.seat_index, step.number - 1).scene if step else None
        self._facts.show(scene, earlier)

    def action_visit(self) -> None:
        self._facts.visit_stalled()

    def _show_map(self, pane: MapPane, seat: int) -> SceneLookup:
        cursor = self.cursor
        step, title = cursor.step_of(seat), cursor.match.seats[seat].name
        seen = scene_after(cursor.board, cursor.match, seat, step.number if step else None)
        pane.show(f"{title} · step {step.number} · {number(step.score)}" if step else title, *seen)
        return seen
