"""A running Factorio server as a seat's world: commands over RCON, time from the wall clock."""

import time

from factorio_rcon import InvalidPassword, RCONBaseError, RCONClient

from lab.process.clock import running_time
from lab.seat.types import Server

_PING = "/sc rcon.print(1)"
_PING_SECONDS = 0.5


class WorldLost(BaseException):
    """The server is gone. It is no `Exception`, because FLE's tools turn those into empty answers."""


class PasswordRefused(WorldLost):
    pass


class RconWorld:
    def __init__(self, server: Server):
        self._server = server
        self._loss: str | None = None
        try:
            self._client = RCONClient(server.host, server.port, server.password, timeout=server.timeout_seconds)
        except InvalidPassword:
            raise PasswordRefused(f"the server at {server} refused the RCON password") from None
        except RCONBaseError as error:
            raise WorldLost(f"could not connect to the server at {server} ({self._cause(error)})") from None
        except Exception:  # The library's own message would quote the password.
            raise PasswordRefused(f"the RCON password for {server} is not valid text") from None

    def command(self, text: str) -> str | None:
        if self._loss is None:
            try:
                reply: str | None = self._client.send_command(text)
            except RCONBaseError as error:
                self._loss = f"lost the server at {self._server} ({self._cause(error)})"
            else:
                return reply
        raise WorldLost(self._loss)

    def take_faults(self) -> list[str]:
        return []

    def close(self) -> None:
        self._client.close()

    def _cause(self, error: BaseException) -> str:
        while error.__cause__:
            error = error.__cause__
        if isinstance(error, TimeoutError):
            return f"no answer for {self._server.timeout_seconds:g} seconds"
        return getattr(error, "strerror", None) or str(error)


class WallClock:
    """Real time. The server ticks by itself, so there is nothing to charge for commands or thinking."""

    def __init__(self, world: RconWorld):
        self._world = world
        self._origin = running_time()
        self._paused_at: float | None = None

    @property
    def now(self) -> float:
        return (self._paused_at or running_time()) - self._origin

    def sleep(self, seconds: float) -> None:
        end = running_time() + seconds
        while end - running_time() > 2 * _PING_SECONDS:
            time.sleep(_PING_SECONDS)
            self._world.command(_PING)  # So that a dead server is noticed during a long wait.
        time.sleep(max(end - running_time(), 0))

    def charge_command(self) -> None:
        pass

    def charge_round_trip(self, thinking_seconds: int = 0) -> None:
        pass

    def pause(self) -> None:
        self._world.command("/sc game.tick_paused = true")
        self._paused_at = running_time()

    def resume(self) -> None:
        if self._paused_at is not None:
            self._world.command("/sc game.tick_paused = false")
            self._origin += running_time() - self._paused_at
            self._paused_at = None
