"""What the colour names of lab.display stand for in light themes. Textual's own yellow is too pale to read."""

from rich.terminal_theme import TerminalTheme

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
