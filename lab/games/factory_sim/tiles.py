"""Sets of tiles, written short."""

from collections.abc import Iterable


def runs_east(tiles: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Neighbours in a row as [x, y, length]."""
    runs: list[list[int]] = []
    for y, x in sorted((y, x) for x, y in tiles):
        if runs and runs[-1][1] == y and runs[-1][0] + runs[-1][2] == x:
            runs[-1][2] += 1
        else:
            runs.append([x, y, 1])
    return runs
