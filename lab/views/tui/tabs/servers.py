"""The Factorio containers of the persistent pool and of runs."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lab.containers import persistent_pool
from lab.containers.daemon import DockerProblem
from lab.containers.monitor import Monitor, ServerStatus
from lab.containers.names import FLE_IMAGE, is_image_name
from lab.containers.threads import detached
from lab.text import plain
from lab.views.tui.dialogs import TextPrompt, confirm, notify_error
from lab.views.tui.rows import Heading, Rows
from lab.views.tui.scenes import seats_by_server
from lab.views.tui.tabs import View
from lab.views.tui.text_pane import TextPane
from tournament.errors import LabError

_POLL_SECONDS = 2
_NONE = "There is no server. Press a to start one; runs on the world docker then use it, or start their own."
_WITHOUT_DOCKER = "Only real Factorio needs Docker. The embedded engine plays without it."


class ServersPane(Rows[ServerStatus]):
    seats: Mapping[str, str]

    def headings(self) -> Sequence[Heading]:
        sizes = {"#": 3, "State": 10, "Seat": 12, "CPU": 4, "Memory": 8, "RCON": 15}
        return [*(Heading(title, width) for title, width in sizes.items()), Heading("Image", 5, stretch=60)]

    def cells(self, item: ServerStatus) -> Sequence[Text | str]:
        return [
            str(item.number or "run"),
            Text(item.state, "green" if item.state == "running" else "red"),
            plain(self.seats.get(item.address) or ("in use" if item.in_use else "free")),
            "-" if item.cpu is None else f"{item.cpu:.0%}",
            "-" if item.memory_bytes is None else f"{item.memory_bytes / 1e6:,.0f} MB",
            item.address or "-",
            plain(item.image),
        ]


class ServersView(View):
    """Factorio containers: their state, load and logs"""

    KEYS: ClassVar = {
        "a": "Add a server to the persistent pool, which outlives the app",
        "r": "Restart the server on a new world, or start a stopped one",
        "d": "Remove the server",
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add"),
        Binding("r", "restart", "Restart"),
        Binding("d", "remove", "Remove"),
    ]

    def compose(self) -> ComposeResult:
        self._monitor = Monitor()
        self._servers, self._output = ServersPane("Servers", "pool"), TextPane("Log", tail=True)
        self._servers.empty = "Asking Docker…"
        self._doing = ""  # also set from Docker's threads
        yield from (self._servers, self._output)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._poll_if_shown)

    def enter(self) -> None:
        self.screen.set_focus(self._servers)
        self._poll()

    def redraw(self) -> None:
        self._servers.seats = seats_by_server(self.cursor.board)
        self._servers.border_subtitle = Text(plain(self._doing))
        self._servers.refresh()

    def on_rows_moved(self) -> None:
        self._poll()

    def action_add(self) -> None:
        pool = [server for server in self._servers.items if server.number]

        def add(image: str | None) -> None:
            if image and not is_image_name(image):
                notify_error(self.app, LabError(f"An image's name looks like {FLE_IMAGE}."))
            elif image:
                self._do("Starting a server…", partial(persistent_pool.up, len(pool) + 1, image, self._note))

        if pool:
            add(pool[0].image)
        else:
            self.app.push_screen(TextPrompt("Start a server from the image", FLE_IMAGE), add)

    def action_restart(self) -> None:
        if server := self._servers.current:
            self._do("Restarting…", partial(detached, partial(self._monitor.restart, server)))

    def action_remove(self) -> None:
        if server := self._servers.current:
            job = partial(detached, partial(self._monitor.remove, server))
            confirm(self.app, f"Remove {server.name}?", lambda: self._do("Removing…", job))

    def _note(self, doing: str) -> None:
        self._doing = doing

    @work(group="change")
    async def _do(self, doing: str, job: Callable[[], Awaitable[None]]) -> None:
        self._doing = doing
        self.redraw()
        try:
            await job()
        except LabError as error:
            notify_error(self.app, error)
        self._doing = ""
        self._poll()

    def _poll_if_shown(self) -> None:
        if self.display and not any(worker.group == "poll" for worker in self.workers):
            self._poll()

    @work(exclusive=True, group="poll")
    async def _poll(self) -> None:
        pane = self._servers
        try:
            pane.show(await detached(self._monitor.read))
            pane.empty = _NONE
            self.redraw()
            self._output.say(await detached(partial(self._monitor.log, pane.current)) if pane.current else "")
        except LabError as error:
            pane.empty = f"{error.problem}\n{error.fix}" if isinstance(error, DockerProblem) else str(error)
            pane.show(())
            self._output.say(_WITHOUT_DOCKER)
