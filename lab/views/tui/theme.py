"""Colours that read well in dark and light themes alike."""

from rich.style import Style
from rich.terminal_theme import TerminalTheme

# For the console's editor, by the names that its parser gives to pieces of code.
_CODE = {
    "blue": ("keyword", "keyword.function", "keyword.return", "keyword.operator", "conditional", "repeat", "exception"),
    "cyan": ("function", "function.call", "method.call"),
    "magenta": ("number", "float", "boolean", "constant.builtin"),
    "yellow": ("string",),
    "dim": ("comment",),
}
CODE_STYLES = {piece: Style.parse(style) for style, pieces in _CODE.items() for piece in pieces}

# What the colour names of lab.views.text stand for in light themes. Textual's own yellow is too pale to read.
LIGHT_COLOURS = TerminalTheme(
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


def uncoloured(theme: TerminalTheme) -> TerminalTheme:
    """For NO_COLOR: turned to grey, red text would be too faint to read."""
    return TerminalTheme(theme.background_color, theme.foreground_color, [theme.foreground_color] * 8)
