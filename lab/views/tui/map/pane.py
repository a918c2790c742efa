"""The pane that shows a map. It keeps the factory in view until you pan or zoom."""

from math import floor
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget

from lab.replay.scene import Machine, Point, Scene, Terrain
from lab.replay.stalls import why_stalled
from lab.text import plain
from lab.views.tui.lines import message_line
from lab.views.tui.map.drawing import CLOSE, ZOOMS, Drawing, tiles_per_cell

_MARGIN = 1.5  # tiles left round the factory
_PAN = 0.2  # of the pane, for each key


class Viewport(NamedTuple):
    x: float  # the tile in the middle
    y: float
    zoom: int


class MapPane(Widget, can_focus=True):
    ALLOW_MAXIMIZE = True
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "pan(-1, 0)", show=False),
        Binding("right,l", "pan(1, 0)", show=False),
        Binding("up,k", "pan(0, -1)", show=False),
        Binding("down,j", "pan(0, 1)", show=False),
        Binding("plus,equals_sign", "magnify(1)", "Zoom", key_display="+ -"),
        Binding("minus", "magnify(-1)", show=False),
        Binding("0", "fit", show=False),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self._terrain: Terrain | None = None
        self._scene: Scene | None = None
        self._title = self._absence = ""
        self._chosen: Viewport | None = None  # None fits the factory
        self._fitted = Viewport(0, 0, CLOSE)
        self._drawn: tuple[object, Drawing] | None = None

    @property
    def viewport(self) -> Viewport:
        return self._chosen or self._fitted

    def show(self, title: str, terrain: Terrain | None, scene: Scene | None, absence: str = "") -> None:
        """`absence` says why there is no scene."""
        if title != self._title:  # setting it repaints the whole map
            self._title, self.border_title = title, Text(plain(title))
        if (terrain, scene, absence) != (self._terrain, self._scene, self._absence):
            self._terrain, self._scene, self._absence = terrain, scene, absence
            self._aim(self._chosen)

    def look_at(self, machine: Machine) -> None:
        self._aim(Viewport(machine.x, machine.y, CLOSE))
        self._name_machine(machine)

    def action_pan(self, east: int, south: int) -> None:
        (x, y, zoom), (across, down) = self.viewport, tiles_per_cell(self.viewport.zoom)
        width, height = self.size
        self._aim(Viewport(x + east * round(width * _PAN) * across, y + south * round(height * _PAN) * down, zoom))

    def action_magnify(self, by: int) -> None:
        index = ZOOMS.index(self.viewport.zoom) - by
        self._aim(self.viewport._replace(zoom=ZOOMS[max(0, min(index, len(ZOOMS) - 1))]))

    def action_fit(self) -> None:
        self._aim(None)

    def on_resize(self) -> None:
        self._aim(self._chosen)

    def on_mouse_scroll_up(self) -> None:
        self.action_magnify(1)

    def on_mouse_scroll_down(self) -> None:
        self.action_magnify(-1)

    def on_click(self, event: events.Click) -> None:
        """Centres the map there, and names the machine."""
        if self._scene and (offset := event.get_content_offset(self)):
            (left, top), (across, down) = self._corner(), tiles_per_cell(self.viewport.zoom)
            tile = floor((left + offset.x) * across), floor((top + offset.y) * down)
            self._aim(Viewport(*tile, self.viewport.zoom))
            if machine := next((each for each in self._scene.entities if tile in each.tiles()), None):
                self._name_machine(machine)

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        if self._scene is None:
            return message_line(self, self._absence, y)
        key = self._terrain, self._scene, self.viewport.zoom, self.app.current_theme.dark
        if not self._drawn or self._drawn[0] != key:
            self._drawn = key, Drawing(*key)
        left, top = self._corner()
        return self._drawn[1].row(left, top + y, width)

    def _corner(self) -> tuple[int, int]:
        (x, y, zoom), (width, height) = self.viewport, self.size
        across, down = tiles_per_cell(zoom)
        return floor(x / across) - width // 2, floor(y / down) - height // 2

    def _aim(self, viewport: Viewport | None) -> None:
        self._chosen = viewport
        if self._scene and not viewport:
            self._fitted = self._fit(self._scene)
        x, y, zoom = self.viewport
        scale = "close" if zoom == CLOSE else f"1:{zoom}"
        self.border_subtitle = f"{x:.0f}, {y:.0f} · {scale}{' · 0 fits' * bool(viewport)}" if self._scene else ""
        self.refresh()

    def _fit(self, scene: Scene) -> Viewport:
        spots = [*((each.x, each.y) for each in scene.entities), *(belt[:2] for belt in scene.belts), *scene.pipes]
        character = scene.character or Point(0, 0)
        if not spots:
            return Viewport(character.x, character.y, 2)
        spots.append((character.x, character.y))
        xs, ys = [x for x, _ in spots], [y for _, y in spots]
        wide, tall = max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN

        def holds(zoom: int) -> bool:
            across, down = tiles_per_cell(zoom)
            return wide <= self.size.width * across and tall <= self.size.height * down

        return Viewport((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, next(filter(holds, ZOOMS), ZOOMS[-1]))

    def _name_machine(self, machine: Machine) -> None:
        reason = why_stalled(machine)
        state = reason.words if reason else (machine.status or "").replace("_", " ")
        self.border_subtitle = Text(plain(f"{machine.name} at {machine.x:g}, {machine.y:g}: {state}"))
