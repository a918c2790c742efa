"""Time for actions. FLE's Lua pays out at once and only counts the ticks, and it is the client that then waits.

A program could skip that wait, so the host reads the count itself and holds the rise as a debt.
"""

from lab.seat.clock import TICKS_PER_SECOND
from lab.seat.gate import ELAPSED_TICKS_QUERY, Command, Refusal
from lab.seat.world import World

_WAITED_FOR = frozenset({"craft_item", "harvest_resource", "move_to", "sleep"})
_COUNTED = _WAITED_FOR | {"connect_entities"}  # FLE counts its walk, and never waits for it.
_FAILED = '["a"] = false'
_SPOILT = (
    "The program slept for a time that is no whole number of ticks. From now on FLE fails every sleep, move_to, "
    "craft_item and harvest_resource. Sleep whole seconds."
)


class ActionTimeDebt:
    def __init__(self, world: World, game_speed: float):
        self.seconds_owed = 0.0
        self._world, self._speed = world, game_speed
        self._count = self._read_count()
        self._was_whole = True

    def check(self, command: Command) -> None:
        """FLE's tools fail on a count that is no whole number. Past them, a huge one would hide every rise."""
        if command.action in _WAITED_FOR and not self._count_is_whole:
            raise Refusal(f"the lab refused {command.action}: FLE cannot time actions once its count is {self._count}")

    def note(self, command: Command, reply: str | None) -> None:
        """Owe what FLE's client would wait for after this command."""
        if command.action not in _COUNTED:
            return
        before, self._count = self._count, self._read_count()
        client_fails_first = (command.action == "craft_item" and _FAILED in (reply or "")) or (
            command.action == "sleep" and not self._count_is_whole
        )
        ticks = float(self._count) - float(before)
        if command.action in _WAITED_FOR and ticks > 0 and not client_fails_first:
            self.seconds_owed += ticks / TICKS_PER_SECOND / self._speed

    def take_warnings(self) -> list[str]:
        """Said once, after the program that spoilt the count."""
        newly_spoilt, self._was_whole = self._was_whole and not self._count_is_whole, self._count_is_whole
        return [_SPOILT] if newly_spoilt else []

    def pay(self, seconds: float) -> None:
        self.seconds_owed = self.seconds_owed - seconds if self.seconds_owed > seconds else 0.0

    @property
    def _count_is_whole(self) -> bool:
        return self._count.removeprefix("-").isdigit()

    def _read_count(self) -> str:
        return self._world.command(ELAPSED_TICKS_QUERY) or "0"
