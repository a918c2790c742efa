"""textual-plot's widget, set up for scores."""

from collections.abc import Mapping, Sequence

from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

_LARGEST = 1e15  # a replay may hold any number, infinity included


class _Short(NumericAxisFormatter):
    def get_ticks(self, min_: float, max_: float, max_ticks: int = 5) -> list[float]:
        return super().get_ticks(min_, max_, max_ticks)

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [_short(tick) for tick in ticks]


class Chart(PlotWidget, can_focus=False):
    def __init__(self) -> None:
        super().__init__(allow_pan_and_zoom=False)

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 6
        self.set_y_formatter(_Short())

    def draw(self, scores: Mapping[str, Sequence[float]], steps: int) -> None:
        """`scores` are by colour."""
        self.clear()
        scores = {colour: line for colour, line in scores.items() if line and all(abs(y) < _LARGEST for y in line)}
        everything = [0.0, *(score for line in scores.values() for score in line)]
        self.set_xlimits(0, max(6, steps, *map(len, scores.values())) - 1)
        self.set_ylimits(min(everything), max(1, *everything))
        for colour, line in scores.items():
            self.plot(range(len(line)), line, line_style=colour, hires_mode=HiResMode.BRAILLE)


def _short(value: float) -> str:
    scale, unit = next(((scale, unit) for scale, unit in ((1e6, "M"), (1e3, "k")) if abs(value) >= scale), (1, ""))
    return f"{value / scale:.3g}{unit}"
