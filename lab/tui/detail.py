"""One step in full: the policy's traceback, warnings, code and output."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace
from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from lab.display.steps import Step, failure_report, headline, program_and_output
from lab.display.text import number, plain
from lab.tui.board import MatchView, SeatView

# Drawing costs time in proportion to the text, and a program may have 65,536 characters.
_MAX_CHARACTERS = 16_000
_MAX_LINES = 400


class DetailPane(VerticalScroll):
    ALLOW_MAXIMIZE = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("ctrl+d", "page_down", show=False),
        Binding("ctrl+u", "page_up", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("G", "scroll_end", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(id="detail", classes="pane")
        self._body = Static(markup=False)
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield self._body

    def show(self, match: MatchView, seat: SeatView, step: Step | None, otherwise: str) -> None:
        """`otherwise` is what to say when there is no step."""
        dark, whole = self.app.current_theme.dark, self.is_maximized
        content = step and (step.played, tuple(step.failures))
        shown = content or otherwise, seat.name, seat.unreliable, match.trouble, dark, whole
        if shown == self._shown:
            return
        self._shown = shown
        title = f"5 Step {step.number} of {seat.name}" if step else "5 Step"
        self.border_title = Text(plain(title))
        self.border_subtitle = _timing(step)
        self.set_class(bool(step and step.failed), "failed")
        parts = list(_notices(match, seat))
        parts += _step(step, seat, dark=dark, whole=whole) if step else [] if parts else [Text(otherwise)]
        self._body.update(Group(*parts))
        self.scroll_home(animate=False)


def _notices(match: MatchView, seat: SeatView) -> Iterator[RenderableType]:
    if match.trouble:
        yield Text(plain(match.trouble), "bold red")
    if seat.unreliable:
        yield Text(plain(f"This score is unreliable: {seat.unreliable}"), "yellow")


def _step(step: Step, seat: SeatView, *, dark: bool, whole: bool) -> Iterator[RenderableType]:
    for failure in step.failures:
        yield from failure_report(failure, seat.name)
        yield Text()
    if played := step.played:
        if played.error and not step.failures:
            yield headline(step)  # the output that ends with it may be a long way down
        if not whole:
            played = replace(played, code=_clip(played.code), output=_clip(played.output))
        yield from program_and_output(played, dark=dark)


def _clip(text: str) -> str:
    """Keeps both ends, since an error comes last."""
    if len(text) <= _MAX_CHARACTERS and text.count("\n") <= _MAX_LINES:
        return text
    keep = min(_MAX_CHARACTERS // 2, len(text) * _MAX_LINES // (2 * text.count("\n") + 1))
    return f"{text[:keep]}\n# … zoom this pane with z to see all {len(text):,} characters …\n{text[-keep:]}"


def _timing(step: Step | None) -> str:
    if not (step and step.played):
        return ""
    played = step.played
    thought = f" · think {played.think_seconds * 1000:,.0f} ms" if played.think_seconds else ""
    return f"score {number(played.score)}{thought} · run {played.run_seconds * 1000:,.0f} ms"
