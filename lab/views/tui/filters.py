"""What is done to each line before it is drawn."""

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter


class AllStyled(LineFilter):
    """Textual's filter for NO_COLOR raises on a segment with no style, and the plot's canvas makes some."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null(), control) for text, style, control in segments]
