"""The panes beside a map: what is stalled, and what was built, made and is carried."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from lab.replay.palette import kind_of
from lab.replay.scene import Scene
from lab.replay.stalls import Stall, stalls
from lab.text import change, number, plain
from lab.views.tui.map.drawing import INK
from lab.views.tui.map.pane import MapPane
from lab.views.tui.rows import Heading, Rows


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


class FactPanes(Container):
    def __init__(self, map_pane: MapPane) -> None:
        super().__init__(id="facts")
        self._map, self._visits = map_pane, 0
        self.stalls, self._built = StallsPane("Stalled", "stalls"), BuiltPane("Built", "built")
        self._made, self._carried = AmountsPane("Produced", "made"), AmountsPane("Inventory", "carried")

    def compose(self) -> ComposeResult:
        yield from (self.stalls, self._built, self._made, self._carried)

    def show(self, scene: Scene, earlier: Scene | None) -> None:
        """`earlier` is the world before the step."""
        before = earlier or Scene()
        self.stalls.show(stalls(scene))
        self.stalls.border_subtitle = "Enter finds one" if self.stalls.items else "none"
        self._built.show_amounts(_built(scene), _built(before))
        self._made.show_amounts(scene.flows_output, before.flows_output)
        self._carried.show_amounts(scene.inventory, (earlier or scene).inventory)

    def on_rows_moved(self, message: Rows.Moved) -> None:
        if message.rows is self.stalls:
            self._visits = 0
            self.visit_stalled()

    def visit_stalled(self) -> None:
        """Move the map to the next machine of the chosen row."""
        if stall := self.stalls.current:
            self._map.look_at(stall.machines[self._visits % len(stall.machines)])
            self._visits += 1


def _built(scene: Scene) -> Mapping[str, float]:
    return Counter(machine.name for machine in scene.entities)
