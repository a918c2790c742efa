"""The worlds of one process that are between steps, for whichever seat is the first to need the next."""

from collections.abc import Iterable, Sequence

from lab.seat.handle import Seat


class IdleWorlds:
    """A world is known by the digest of all that it has played. A seat's `history` has such a digest for each step."""

    def __init__(self) -> None:
        self._played: dict[Seat, bytes] = {}

    def add(self, world: Seat, played: bytes) -> None:
        self._played[world] = played

    def take(self, history: Sequence[bytes]) -> tuple[Seat | None, int]:
        """The world that is furthest along this history, and how many of its steps that world has played."""
        lengths = {digest: length for length, digest in enumerate(history, 1)}
        usable = {world: lengths[played] for world, played in self._played.items() if played in lengths}
        if not usable:
            return None, 0
        world = max(usable, key=usable.__getitem__)
        del self._played[world]
        return world, usable[world]

    def keep_one_for_each(self, histories: Iterable[Sequence[bytes]]) -> None:
        """Close the others, so that there are never more worlds than seats."""
        kept = {}
        for history in histories:
            world, length = self.take(history)
            if world:
                kept[world] = history[length - 1]
        for world in self._played:
            world.close()
        self._played = kept
