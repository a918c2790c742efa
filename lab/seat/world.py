"""What FLE needs of a Factorio, embedded or on a server: commands, and a clock."""

from dataclasses import dataclass
from typing import Protocol


class SeatWorld(Protocol):
    def command(self, text: str, /) -> str | None:
        """Answer as RCON would."""

    def take_faults(self) -> list[str]:
        """What was used since the last call that this world refuses or lacks."""


class Clock(Protocol):
    @property
    def now(self) -> float:
        """Seconds of the league's wall clock since this clock was made."""

    def sleep(self, seconds: float) -> None:
        """Let the world run for that long."""

    def charge_command(self) -> None:
        """Let the time pass that one command takes."""

    def charge_round_trip(self, thinking_seconds: int = 0) -> None:
        """Let the time pass between the end of one program and the start of the next."""

    def pause(self) -> None:
        """Stop the world and this clock."""

    def resume(self) -> None:
        """Start them again, if they were stopped."""


class Link(Protocol):
    """All that FLE needs of the outside. Swapping its link moves a booted FLE to another world or clock."""

    def send_command(self, text: str, delay: float = 0) -> str | None:
        """Sleep for `delay` seconds, send the command, and return the reply."""

    def sleep(self, seconds: float) -> None: ...


@dataclass(frozen=True)
class TimedLink:
    """For a program: commands and sleeps take time."""

    world: SeatWorld
    clock: Clock

    def send_command(self, text: str, delay: float = 0) -> str | None:
        if delay:
            self.clock.sleep(delay)
        reply = self.world.command(text)
        self.clock.charge_command()
        return reply

    def sleep(self, seconds: float) -> None:
        self.clock.sleep(seconds)


@dataclass(frozen=True)
class InstantLink:
    """For the host's own reads: no time passes, so that any number of reads show the same moment."""

    world: SeatWorld

    def send_command(self, text: str, delay: float = 0) -> str | None:
        return self.world.command(text)

    def sleep(self, seconds: float) -> None:
        pass
