"""An editor whose programs run on a live seat."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import ClassVar

import msgspec
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import TextArea
from textual.widgets.text_area import TextAreaTheme

from lab.replay.scene import Scene, Terrain, decode_scene
from lab.text import counted, number, plain
from lab.tools.console.console import Turn
from lab.tools.console.opening import Opening
from lab.tools.console.policy_file import save_policy
from lab.views.text.steps import LogEntry, add_event
from lab.views.tui.detail import DetailPane
from lab.views.tui.dialogs import ask_where_to_save, complain, confirm, tell
from lab.views.tui.map.pane import MapPane
from lab.views.tui.panes import StepsPane
from lab.views.tui.scenes import SceneLookup
from lab.views.tui.tabs import View
from lab.views.tui.theme import CODE_STYLES
from tournament.errors import LabError
from tournament.events import StepPlayed

_EXAMPLE = """\
ore = nearest(Resource.IronOre)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, direction=Direction.DOWN, position=ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
insert_item(Prototype.Coal, drill, quantity=10)
insert_item(Prototype.Coal, furnace, quantity=10)
sleep(30)
print(inspect_inventory(furnace))
"""
_INVITATION = "Enter goes into the editor, and Esc out.\nCtrl-R runs the program as the next step."


class ConsoleView(View):
    """Run programs by hand on a live seat, and save them as a policy"""

    KEYS: ClassVar = {
        "Ctrl-R": "Run the program as the next step",
        "Ctrl-T": "Take back the last step, or stop the one that is running",
        "Ctrl-S": "Save the steps as a policy file",
        "Ctrl-N": "Start again on a new world",
        "Enter Esc": "Go into the editor, and out again",
        "i": "Put the chosen step's program in the editor",
        "c": "In Steps or Factory: start from that step of the match",
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "run", "Run", priority=True),
        Binding("ctrl+t", "undo", "Take back", priority=True),
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("ctrl+n", "new", "New", priority=True),
        Binding("escape", "leave", "Out", priority=True),
        Binding("enter", "edit", "Edit"),
        Binding("i", "recall", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._seat = self.lab.by_hand
        self._seat.on_progress = self._show_progress
        self._played: list[LogEntry] = []
        self._terrain: Terrain | None = None
        self._scenes: list[Scene | None] = []
        self._recorded: Callable[[int], SceneLookup] = lambda step: SceneLookup()
        self._running_program = self._unsaved = False
        self._editor = TextArea.code_editor(_EXAMPLE, language="python", soft_wrap=True, classes="pane")
        self._editor.register_theme(TextAreaTheme("lab", syntax_styles=CODE_STYLES))
        self._editor.theme = "lab"
        self._steps, self._detail, self._map = StepsPane(), DetailPane(id="detail", tail=True), MapPane()
        yield Horizontal(self._editor, self._map)
        yield Horizontal(self._steps, self._detail)

    def on_mount(self) -> None:
        self._attempt(self._seat.catch_up)

    @property
    def unsaved(self) -> str:
        return "the console's steps" if self._unsaved and self._seat.turns else ""

    def enter(self) -> None:
        """Not the editor, which would swallow the digits of someone passing through."""
        self.screen.set_focus(self._steps)

    def start_from(self, opening: Opening, code: str, recorded: Callable[[int], SceneLookup]) -> None:
        """`recorded` gives the maps of the steps that the console hurries through."""

        def start() -> None:
            self._recorded = recorded
            self._editor.text = plain(code)
            self._start(opening)
            self.action_edit()

        self._if_nothing_is_lost(start)

    def redraw(self) -> None:
        console, grew = self._seat, self._log_turns()
        self._editor.border_title = Text(plain(f"Step {len(console.moves)} · from {console.opening.title}"))
        self._show_progress()
        self._steps.show(self._played, len(self._played) - 1 if grew else None)
        notices = []
        if drift := console.drift:
            notices = [Text(f"These steps scored {number(drift[0])} when recorded, {number(drift[1])} here.", "yellow")]
        self._detail.show("the console" if self._played else "Output", self._steps.current, _INVITATION, notices)
        if console.seat and not self._terrain:
            self._terrain = msgspec.convert(console.seat.briefing.map, Terrain)
        self._show_map()

    def on_rows_moved(self) -> None:
        self.redraw()

    def action_run(self) -> None:
        async def run(code: str = self._editor.text) -> None:
            try:
                turn = await self._seat.run(code)
            finally:
                self._running_program = False
            self._unsaved = True
            if not turn.outcome.error and self._editor.text == code:
                self._editor.clear()

        if self._editor.text.strip() and not self._running_program:
            self._running_program = True
            self._attempt(run)
            self.redraw()

    def action_undo(self) -> None:
        if not (self._running_program or self._seat.moves):
            return tell(self.app, "There is no step to take back.")
        self.workers.cancel_group(self, "seat")
        if not self._running_program:
            code = self._seat.undo().code
            if code and not self._editor.text.strip():
                self._editor.insert(plain(code))
        self._running_program = False
        self._attempt(self._seat.catch_up)
        return self.redraw()

    def action_save(self) -> None:
        def save(path: Path) -> str:
            save_policy(self._seat.moves, path)
            self._unsaved = False
            return f"Saved {counted(len(self._seat.moves), 'step')} as {path}. Tick it in Set up to play it."

        if self._seat.moves:
            ask_where_to_save(self.app, "Save the steps as a policy", "console_player.py", save)
        else:
            tell(self.app, "There is no step to save. Ctrl-R runs one.")

    def action_new(self) -> None:
        self._if_nothing_is_lost(lambda: self._start(Opening()))

    def action_edit(self) -> None:
        self.screen.set_focus(self._editor)

    def action_recall(self) -> None:
        if (step := self._steps.current) and step.played:
            self._editor.replace(plain(step.played.code), (0, 0), self._editor.document.end)
            self.action_edit()

    async def go_out(self) -> None:
        if self._editor.has_focus:
            self.enter()
        else:
            await super().go_out()

    def _if_nothing_is_lost(self, action: Callable[[], object]) -> None:
        if self.unsaved:
            confirm(self.app, "Drop the console's steps? They are not saved.", action)
        else:
            action()

    def _start(self, opening: Opening) -> None:
        self.workers.cancel_group(self, "seat")
        self._seat.start(opening)
        self._running_program = self._unsaved = False
        self._attempt(self._seat.catch_up)
        self.redraw()

    def _attempt(self, job: Callable[[], Awaitable[None]]) -> None:
        async def attempt() -> None:
            try:
                await job()
            except LabError as error:
                complain(self.app, error)
            self.redraw()

        self.run_worker(attempt, group="seat")  # type: ignore[arg-type]

    def _log_turns(self) -> bool:
        """Bring the log level with the console's turns, and say whether it grew."""
        turns = self._seat.turns
        del self._played[len(turns) :], self._scenes[len(turns) :]
        fresh = turns[len(self._played) :]
        for turn in fresh:
            add_event(self._played, _event(len(self._played), turn))
            self._scenes.append(decode_scene(turn.outcome.scene_json) if turn.has_entities else None)
        return bool(fresh)

    def _show_map(self) -> None:
        if not self._played:
            self._map.show("Map", self._terrain, Scene() if self._terrain else None, "Starting…")
        elif scene := self._scenes[self._steps.cursor]:
            self._map.show("Map", self._terrain, scene)
        else:
            _, scene, absence = self._recorded(self._steps.cursor)
            self._map.show("Map, as recorded", self._terrain, scene, absence)

    def _show_progress(self) -> None:
        done, total = self._seat.rebuilt, len(self._seat.moves)
        state = "running… Ctrl-T stops it" if self._running_program else "ready" if self._seat.seat else "starting…"
        self._editor.border_subtitle = f"replaying step {done} of {total}…" if done < total else state


def _event(step: int, turn: Turn) -> StepPlayed:
    outcome = turn.outcome
    return StepPlayed(
        match="console",
        seat=0,
        step=step,
        score=outcome.score,
        code=turn.move.code or "",
        noop="no valid reply" if turn.move.code is None else None,
        output=outcome.output,
        error=outcome.error,
        warnings=tuple(outcome.warnings),
        run_seconds=turn.run_seconds,
    )
