"""The app's questions, and its way of saying that something went wrong."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from lab.text import plain
from tournament.errors import LabError


class TextPrompt(ModalScreen[str | None]):
    """Gives the line that was typed, or None."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]

    def __init__(self, question: str, value: str = "", suggestions: Iterable[str] = ()) -> None:
        super().__init__(classes="dialog")
        self._question, self._value, self._suggestions = question, value, [plain(each) for each in suggestions]

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_subtitle = "Enter accepts, Esc cancels"
            yield Static(Text(plain(self._question), "bold"))
            yield Input(plain(self._value), suggester=SuggestFromList(self._suggestions), compact=True)
            if self._suggestions:
                yield Static(Text(f"Such as {', '.join(self._suggestions[:6])}. → completes.", "dim"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)"), Binding("n,escape", "dismiss(False)")]

    def __init__(self, question: str) -> None:
        super().__init__(classes="dialog")
        self._question = question

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_subtitle = "y yes, n no"
            yield Static(Text(plain(self._question), "bold"))


def confirm(app: App[Any], question: str, action: Callable[[], object]) -> None:
    def answered(yes: bool | None) -> None:
        if yes:
            action()

    app.push_screen(Confirm(question), answered)


def ask_where_to_save(app: App[Any], question: str, name: str, save: Callable[[Path], str]) -> None:
    """The file gets the suffix of `name`. `save` returns what to tell the user, or raises LabError."""

    def write(path: Path) -> None:
        try:
            notify_user(app, save(path))
        except LabError as error:
            notify_error(app, error)

    def answered(text: str | None) -> None:
        if not text:
            return
        suffix = Path(name).suffix
        path = typed_path(text if text.lower().endswith(suffix) else text + suffix)
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            confirm(app, f"Replace {path}?", lambda: write(path))
        else:
            write(path)

    app.push_screen(TextPrompt(question, name), answered)


def typed_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on ~nobody)


def notify_user(app: App[Any], message: str) -> None:
    app.notify(plain(message), markup=False)


def notify_error(app: App[Any], error: LabError) -> None:
    app.notify(plain(str(error)), severity="error", timeout=10, markup=False)
