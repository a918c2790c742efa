"""The coordinates along the map's top and left edges."""

from math import ceil

Y_LABEL_WIDTH = 5
_INTERVALS = 5, 10, 20, 50, 100, 200, 500


def x_labels(left: int, width: int, tiles_per_cell: float) -> str:
    """`left` counts cells from the world's origin."""
    interval = _interval(10 * tiles_per_cell)
    line = ""
    for x in range(ceil(left * tiles_per_cell / interval) * interval, ceil((left + width) * tiles_per_cell), interval):
        label, column = f"╷{x}", int(x // tiles_per_cell) - left
        if column + len(label) <= width:
            line = line.ljust(column) + label
    return line.ljust(width)


def y_label(row: int, tiles_per_cell: float) -> str:
    interval = _interval(4 * tiles_per_cell)
    y = ceil(row * tiles_per_cell / interval) * interval
    label = str(y) if y < (row + 1) * tiles_per_cell and len(str(y)) < Y_LABEL_WIDTH else ""
    return f"{label} ".rjust(Y_LABEL_WIDTH)


def _interval(least: float) -> int:
    return next(interval for interval in _INTERVALS if interval >= least)
