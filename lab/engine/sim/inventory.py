"""Inventories hold counts, not slots: each item is taken to fill whole stacks first."""

from collections.abc import Callable, Container
from itertools import islice
from typing import Final

from mypy_extensions import mypyc_attr

from lab.engine.prototypes import ITEM_ORDER, ITEMS

STACK_SIZE: Final = {name: item.stack_size for name, item in ITEMS.items()}


def _ignore() -> None:
    pass


@mypyc_attr(serializable=True)
class Inventory:
    __slots__ = ("accepts", "counts", "on_gain", "on_loss", "size")

    def __init__(
        self,
        size: int,
        accepts: Container[str] = ITEMS,
        on_gain: Callable[[], None] = _ignore,
        on_loss: Callable[[], None] = _ignore,
    ) -> None:
        self.size = size
        self.accepts = accepts
        self.on_gain = on_gain
        self.on_loss = on_loss
        self.counts: dict[str, int] = {}

    def total(self) -> int:
        total = 0
        for count in self.counts.values():
            total += count
        return total

    def capacity(self, item: str) -> int:
        """How many fit when it is empty."""
        return self.size * self.stack_size(item)

    def room_for(self, item: str) -> int:
        if item not in self.accepts:
            return 0
        free_slots = self.size
        for other, count in self.counts.items():
            if other != item:
                free_slots += -count // STACK_SIZE[other]
        room = free_slots * STACK_SIZE[item] - self.counts.get(item, 0)
        return room if room > 0 else 0

    def is_full(self) -> bool:
        has_free_slot = self.size and not self.slot(self.size - 1)
        return not (has_free_slot or any(self.room_for(item) for item in self.counts))

    def insert(self, item: str, count: int) -> int:
        """Adds as many as fit, and says how many."""
        room = self.room_for(item)
        if count > room:
            count = room
        if count:
            self.counts[item] = self.counts.get(item, 0) + count
            self.on_gain()
        return count

    def add(self, item: str, count: int) -> None:
        """Adds them all, as a machine does with what it has made."""
        self.counts[item] = self.counts.get(item, 0) + count
        self.on_gain()

    def remove(self, item: str, count: int) -> int:
        held = self.counts.get(item, 0)
        if not held:
            return 0
        if held > count:
            self.counts[item] = held - count
        else:
            count = self.counts.pop(item)
        self.on_loss()
        return count

    def clear(self) -> None:
        self.counts.clear()
        self.on_loss()

    def slot(self, index: int) -> tuple[str, int] | None:
        """What a slot holds, with the items sorted as the game sorts a character's."""
        counts = self.counts
        for item in sorted(counts, key=ITEM_ORDER.__getitem__) if len(counts) > 1 else counts:
            count, stack = counts[item], self.stack_size(item)
            if (rest := count - index * stack) > 0:
                return item, rest if rest < stack or self.size == 1 else stack  # a machine can overfill its slot
            index += -count // stack
        return None

    def stack_size(self, item: str) -> int:
        return STACK_SIZE[item]


class ReservedInventory(Inventory):
    """One slot for each of certain items, as in an assembling machine or a lab."""

    __slots__ = ("capacities",)
    capacities: dict[str, int]

    def reserve(self, needs: dict[str, int]) -> None:
        """A slot holds a stack, or twice what is needed at once if that is more."""
        self.accepts = self.capacities = {item: max(STACK_SIZE[item], 2 * count) for item, count in needs.items()}
        self.size = len(needs)
        self.clear()

    def capacity(self, item: str) -> int:
        return self.capacities.get(item, 0)

    def room_for(self, item: str) -> int:
        room = self.capacities.get(item, 0) - self.counts.get(item, 0)
        return room if room > 0 else 0

    def slot(self, index: int) -> tuple[str, int] | None:
        item = next(islice(self.capacities, index, None), "")
        return (item, self.counts[item]) if item in self.counts else None


class ModuleInventory(Inventory):
    """A slot holds one module, whatever the size of its stack."""

    __slots__ = ()

    def room_for(self, item: str) -> int:
        return self.size - self.total() if item in self.accepts else 0

    def stack_size(self, item: str) -> int:
        return 1
