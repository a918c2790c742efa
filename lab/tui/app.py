"""The app: a status line over the panes, and the keys that start and stop a tournament."""

import signal
from typing import ClassVar

from rich.terminal_theme import TerminalTheme
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, Static

from lab.display.text import plain
from lab.tui.board import Board
from lab.tui.browser import Browser
from lab.tui.help import HelpScreen
from lab.tui.launcher import Launcher
from lab.tui.status import Activity, hint, status_line
from tournament.errors import LabError
from tournament.events import Event, PolicyFailed, TournamentEnded

_REDRAWS_PER_SECOND = 6

# What the colour names of lab.display stand for in light themes. Textual's own yellow is too pale to read.
_LIGHT_COLOURS = TerminalTheme(
    background=(247, 247, 247),
    foreground=(0, 0, 0),
    normal=[
        (0, 0, 0),
        (175, 30, 30),
        (30, 115, 30),
        (140, 85, 0),
        (30, 80, 190),
        (125, 50, 160),
        (0, 105, 135),
        (110, 110, 110),
    ],
)


class LabApp(App[None]):
    TITLE = "Factorio lab"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "#matches"
    ESCAPE_TO_MINIMIZE = False
    ALLOW_IN_MAXIMIZED_VIEW = "Footer, #status, #banner"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "start", "Start", tooltip="Play the matches that are missing"),
        Binding("x", "stop", "Stop", tooltip="Stop, keeping the finished matches"),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("t", "toggle_dark", show=False),
        Binding("ctrl+c", "interrupt", show=False),
    ]

    def __init__(self, board: Board, launcher: Launcher | None = None) -> None:
        """With no launcher there is nothing to play, as in a replay."""
        super().__init__()
        self.ansi_theme_light = _LIGHT_COLOURS
        self.board = board
        self.browser = Browser(board)
        self.activity = Activity.IDLE
        self._launcher = launcher
        self._status = Static(id="status")
        self._banner = Static(id="banner")
        self._failed_players: set[str] = set()
        self._stale = False

    def compose(self) -> ComposeResult:
        yield self._status
        yield self._banner
        yield self.browser
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self._redraw()
        self.theme_changed_signal.subscribe(self, lambda _: self._redraw())
        self.set_interval(1 / _REDRAWS_PER_SECOND, self._redraw_if_stale)
        if self._launcher and not self.board.folder:
            self._launcher.warm_up()

    async def on_unmount(self) -> None:
        if self._launcher:
            await self._launcher.close()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "start":
            return self._launcher is not None and self.activity is Activity.IDLE
        return action != "stop" or self.activity is Activity.PLAYING

    def action_start(self) -> None:
        assert self._launcher
        self._announce("")
        self._failed_players.clear()
        self.browser.following = True
        self._become(Activity.PLAYING)
        self.run_worker(self._play(self._launcher))

    def action_stop(self) -> None:
        assert self._launcher
        self._launcher.stop()
        self._become(Activity.STOPPING)

    def action_help(self) -> None:
        self.push_screen(HelpScreen())

    def action_interrupt(self) -> None:
        self.exit(return_code=128 + signal.SIGINT)

    async def _play(self, launcher: Launcher) -> None:
        try:
            config = launcher.load()
            self.board.max_steps = config.rules["max_steps"]
            async for event in launcher.play(config):
                self._receive(event)
        except LabError as error:
            self._announce(str(error))
        self.board.interrupt()
        await launcher.close()
        launcher.warm_up()  # for the next start, after an edit
        self._become(Activity.IDLE)
        self.browser.following = False

    def _receive(self, event: Event) -> None:
        """Events come by the thousand, so they only change the board; a timer draws it."""
        self.board.apply(event)
        self._stale = True
        if isinstance(event, PolicyFailed):
            name = self.board.match(event.match).seats[event.seat].name
            if name not in self._failed_players:
                self._failed_players.add(name)
                self._announce(f"The policy {name} failed. Press e to go through the failed steps.")
        elif isinstance(event, TournamentEnded) and event.unmet:
            self._announce("\n".join(f"Expectation failed: {message}" for message in event.unmet))

    def _announce(self, message: str) -> None:
        self._banner.update(Text(plain(message)))
        self._banner.display = bool(message)

    def _become(self, activity: Activity) -> None:
        self.activity = activity
        self.refresh_bindings()
        self._redraw()

    def _redraw_if_stale(self) -> None:
        if self._stale:
            self._redraw()

    def _redraw(self) -> None:
        self._stale = False
        self._status.update(status_line(self.board, self.activity), layout=False)
        self.browser.hint = hint(self.board, self.activity)
        self.browser.redraw()
