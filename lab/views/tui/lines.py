"""The base of the panes that draw themselves one line at a time."""

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from lab.text import plain


class LinePane(ScrollView):
    """Looks up its style and width once for each paint, as that costs more than drawing a line."""

    ALLOW_MAXIMIZE = True
    line_style: Style
    line_width: int

    def render_lines(self, crop: Region) -> list[Strip]:
        self.line_style, self.line_width = self.rich_style, self.scrollable_content_region.width
        return super().render_lines(crop)


def message_line(pane: Widget, message: str, y: int) -> Strip:
    """One line of what a pane says when it has nothing to draw."""
    console, width = pane.app.console, pane.size.width
    lines = Text(plain(message)).wrap(console, max(1, width - 2))
    segments = [Segment(" "), *lines[y].render(console)] if y < len(lines) else []
    return Strip(segments).adjust_cell_length(width).apply_style(pane.rich_style)
