"""How long a policy has waited for a free processor. That is the machine's doing, so the lab does not charge it."""

from contextlib import suppress
from pathlib import Path


class QueueTimer:
    """Counts nothing where the system does not say, which is anywhere but on Linux."""

    def __init__(self) -> None:
        self._totals: dict[int, float] = {}

    def take(self, *threads: int) -> float:
        """The seconds for which these threads, by their native ids, were ready but not run since the last call."""
        earlier, self._totals = self._totals, {}
        for thread in threads:
            with suppress(OSError):
                self._totals[thread] = int(Path(f"/proc/self/task/{thread}/schedstat").read_bytes().split()[1]) / 1e9
        return sum(total - earlier.get(thread, total) for thread, total in self._totals.items())
