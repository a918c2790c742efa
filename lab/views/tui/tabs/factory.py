"""A seat's world after a step: the map, what is stalled, and what was built, made and is carried."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from lab.replay.palette import kind_of
from lab.replay.scene import Scene
from lab.replay.stalls import Stall, stalls
from lab.text import change, number, plain
from lab.views.tui.map.drawing import INK
from lab.views.tui.map.pane import MapPane
from lab.views.tui.rows import Heading, Rows
from lab.views.tui.scenes import SceneLookup, scene_after
from lab.views.tui.tabs.episode import STEP_KEYS, StepKeys


class ItemAmount(NamedTuple):
    label: Text
    total: float
    gain: float  # in this step


class AmountsPane(Rows[ItemAmount]):
    def show_amounts(self, now: Mapping[str, float], before: Mapping[str, float]) -> None:
        """What changed most comes first."""
        amounts = [ItemAmount(self.label(name), count, count - before.get(name, 0)) for name, count in now.items()]
        self.show(sorted(amounts, key=lambda amount: (-abs(amount.gain), -amount.total)))

    def label(self, name: str) -> Text:
        return Text(plain(name))

    def headings(self) -> Sequence[Heading]:
        total = max([5, *(len(number(round(item.total))) for item in self.items)])
        gain = max([4, *(len(change(round(item.gain))) for item in self.items)])
        return [Heading("", 14, stretch=30), Heading("Total", total), Heading("Step", gain)]

    def cells(self, item: ItemAmount) -> Sequence[Text | str]:
        return [item.label, number(round(item.total)), Text(change(round(item.gain)), "green" * (item.gain > 0))]


class BuiltPane(AmountsPane):
    """Doubles as the map's legend."""

    def label(self, name: str) -> Text:
        colour, mark = kind_of(name)
        return Text.assemble((f"{mark:2}", f"{INK} on {colour}"), " ", plain(name))


class StallsPane(Rows[Stall]):
    def headings(self) -> Sequence[Heading]:
        return [Heading("#", 3), Heading("Why", 11, left=True), Heading("Machine", 10, stretch=30)]

    def cells(self, item: Stall) -> Sequence[Text | str]:
        style = "bold red" if item.reason.lasting else "yellow"
        return [str(len(item.machines)), Text(item.reason.words, style), plain(item.name)]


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
        self._stalls, self._built = StallsPane("Stalled", "stalls"), BuiltPane("Built", "built")
        self._made, self._carried = AmountsPane("Produced", "made"), AmountsPane("Inventory", "carried")
        self._visits = 0
        yield from (self._map, self._other, Vertical(self._stalls, self._built, self._made, self._carried, id="facts"))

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
        before = earlier or Scene()
        self._stalls.show(stalls(scene))
        self._stalls.border_subtitle = "Enter finds one" if self._stalls.items else "none"
        self._built.show_amounts(_built(scene), _built(before))
        self._made.show_amounts(scene.flows_output, before.flows_output)
        self._carried.show_amounts(scene.inventory, (earlier or scene).inventory)

    def on_rows_moved(self, message: Rows.Moved) -> None:
        if message.rows is self._stalls:
            self._visits = 0
            self.action_visit()

    def action_visit(self) -> None:
        if stall := self._stalls.current:
            self._map.look_at(stall.machines[self._visits % len(stall.machines)])
            self._visits += 1

    def _show_map(self, pane: MapPane, seat: int) -> SceneLookup:
        cursor = self.cursor
        step, title = cursor.step_of(seat), cursor.match.seats[seat].name
        seen = scene_after(cursor.board, cursor.match, seat, step.number if step else None)
        pane.show(f"{title} · step {step.number} · {number(step.score)}" if step else title, *seen)
        return seen


def _built(scene: Scene) -> Mapping[str, float]:
    return Counter(machine.name for machine in scene.entities)
