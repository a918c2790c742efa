"""One of a tuning's plots, drawn with textual-plot."""

from collections.abc import Sequence

from textual_plot import HiResMode, NumericAxisFormatter

from lab.views.text.tuning_plots import KINDS, Plot
from lab.views.tui.chart import Chart

MARKS = {"dropped": ("○", "blue"), "finished": ("●", "cyan"), "defaults": ("◆", "yellow"), "best": ("★", "green")}

_MARGIN = 0.04  # keeps a dot at either end off the frame


class _Labelled(NumericAxisFormatter):
    def __init__(self, ticks: dict[str, float]) -> None:
        self._labels = {place: label for label, place in ticks.items()}

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 0) -> list[float]:
        return list(self._labels)

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [self._labels[tick].replace("[", r"\[") for tick in ticks]  # the canvas reads markup


class Scatter(Chart):
    def show(self, plot: Plot) -> None:
        self.clear()
        scores = [dot.score for dot in plot.dots] or [0]
        spread = max(scores) - min(scores) or 1
        self.set_x_formatter(_Labelled(plot.ticks))
        self.set_xlimits(-_MARGIN, 1 + _MARGIN)
        self.set_ylimits(min(scores) - _MARGIN * spread, max(scores) + _MARGIN * spread)
        if plot.line:
            places, best = zip(*plot.line, strict=True)
            self.plot(places, best, line_style="green", hires_mode=HiResMode.BRAILLE)
        for kind in KINDS:
            if dots := [dot for dot in plot.dots if dot.kind == kind]:
                self.scatter([dot.x for dot in dots], [dot.score for dot in dots], *MARKS[kind])
