"""Run-length encoding of tiles."""

from collections.abc import Iterable, Sequence


def runs_east(tiles: Iterable[Sequence[int]]) -> list[list[int]]:
    """Neighbours in a row as [x, y, length]."""
    runs: list[list[int]] = []
    for y, x in sorted((y, x) for x, y in tiles):
        if runs and runs[-1][1] == y and runs[-1][0] + runs[-1][2] == x:
            runs[-1][2] += 1
        else:
            runs.append([x, y, 1])
    return runs
