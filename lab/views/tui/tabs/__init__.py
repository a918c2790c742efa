"""The app's views, one a module, in the order of their digits."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container

if TYPE_CHECKING:
    from lab.views.tui.app import LabApp

TITLES = {
    "setup": "Set up",
    "live": "Live",
    "steps": "Steps",
    "factory": "Factory",
    "console": "Console",
    "history": "History",
    "servers": "Servers",
    "tuning": "Tuning",  # only while the open run is a tuning, or a trial of one
}
# A hosted game has no steps, map or servers. Its match takes the place and the digit of Steps.
HOSTED_TITLES = {name: TITLES[name] for name in ("setup", "live", "history", "tuning")} | {"steps": "Match"}


class View(Container):
    KEYS: ClassVar[Mapping[str, str]]  # its help
    BINDINGS: ClassVar[list[BindingType]] = [Binding("z", "zoom", show=False), Binding("escape", "leave", show=False)]

    def __init__(self, lab: "LabApp", id: str) -> None:
        super().__init__(id=id)
        self.lab, self.cursor = lab, lab.cursor

    @property
    def unsaved(self) -> str:
        """What would be lost by quitting, if anything."""
        return ""

    def enter(self) -> None:
        """Called each time that the view is shown, to give a pane the focus."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    async def go_out(self) -> None:
        await self.lab.action_view("live")

    async def action_leave(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        else:
            await self.go_out()

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        elif self.screen.focused:
            self.screen.maximize(self.screen.focused, container=False)


def view_class(name: str, hosted: bool = False) -> type[View]:
    name = "match" if hosted and name == "steps" else name
    found: type[View] = getattr(import_module(f"{__name__}.{name}"), f"{name.title()}View")
    return found
