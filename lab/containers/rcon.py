"""Whether a Factorio server answers."""

from lab.containers.threads import detached
from lab.seat import Server

LOGIN_SECONDS = 10


class Unhealthy(Exception):
    """A server cannot be played on. The message completes "the server ..."."""


class WrongPassword(Unhealthy):
    pass


async def check_health(server: Server) -> None:
    """Log in and leave. Factorio takes logins only once its map is loaded."""
    await detached(lambda: _log_in(server))


def _log_in(server: Server) -> None:
    from factorio_rcon import InvalidPassword, RCONBaseError, RCONClient

    try:
        RCONClient(server.host, server.port, server.password, timeout=LOGIN_SECONDS).close()
    except InvalidPassword:
        raise WrongPassword("refused the RCON password") from None
    except RCONBaseError as error:
        cause = error.__cause__
        detail = f" ({cause.strerror})" if isinstance(cause, OSError) and cause.strerror else ""
        raise Unhealthy(f"does not answer on RCON{detail}") from None
