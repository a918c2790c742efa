"""The harness: it speaks cogame.factorio.v1, so that a policy only has to choose programs.

class MyPolicy(Policy):
    def program(self, step, observation):
        return "sleep(30)"

if __name__ == "__main__":
    main_for(MyPolicy)
"""

import asyncio
import os
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from players._harness import connection
from players._harness.connection import CONNECT_TIMEOUT_SECONDS, PlayerError
from players._harness.log import log
from players._harness.policy import Decided, FunctionPolicy, Json, Policy
from players._harness.protocol import (
    ARTIFACT_URL_ENV_VAR,
    MAX_CODE_CHARS,
    MSG_DONE,
    MSG_OBSERVATION,
    MSG_PROGRAM,
    MSG_WELCOME,
    NOOP_PROGRAM,
    PROTOCOL,
    WS_URL_ENV_VARS,
)
from players._harness.sending.program import as_program, returned
from players._harness.session import DEADLINE_MARGIN_SECONDS, Session
from players._harness.telemetry import Telemetry
from players.clock import use_for_event_loop
from players.parameters import param

__all__ = [
    "ARTIFACT_URL_ENV_VAR",
    "CONNECT_TIMEOUT_SECONDS",
    "DEADLINE_MARGIN_SECONDS",
    "DEFAULT_MAX_CONNECT_ATTEMPTS",
    "DEFAULT_RECONNECT_DELAY_SECONDS",
    "MAX_CODE_CHARS",
    "MSG_DONE",
    "MSG_OBSERVATION",
    "MSG_PROGRAM",
    "MSG_WELCOME",
    "NOOP_PROGRAM",
    "PROTOCOL",
    "WS_URL_ENV_VARS",
    "Decided",
    "FunctionPolicy",
    "Json",
    "PlayerError",
    "Policy",
    "Telemetry",
    "as_program",
    "main_for",
    "param",
    "play_episode",
    "returned",
    "run_policy_main",
    "ws_url_from_env",
]

# The defaults of the league's harness, for a policy that passes them on. Ours retries for a time instead.
DEFAULT_MAX_CONNECT_ATTEMPTS = 5
DEFAULT_RECONNECT_DELAY_SECONDS = 0.5


def ws_url_from_env() -> str:
    """The address of this player's seat."""
    for name in WS_URL_ENV_VARS:
        if url := os.environ.get(name):
            return url
    raise PlayerError(f"no game to join: play this policy with `lab match`, or set {WS_URL_ENV_VARS[0]}")


async def play_episode(
    policy: Policy,
    url: str | None = None,
    *,
    max_connect_attempts: int | None = None,
    reconnect_delay_seconds: float | None = None,
    deadline_margin_seconds: float = DEADLINE_MARGIN_SECONDS,
    telemetry: Telemetry | None = None,
) -> Json:
    """Play one episode and return its results, which are empty if the server went away in mid-game.

    `max_connect_attempts` counts failed connections in a row. Without it, retries are limited by time.
    """
    use_for_event_loop()
    url = url or ws_url_from_env()
    telemetry = telemetry or Telemetry(os.environ.get(ARTIFACT_URL_ENV_VAR), type(policy).__module__)
    telemetry.meta.setdefault("policy", type(policy).__name__)
    session = Session(policy, telemetry, deadline_margin_seconds)
    result: Json = {}
    try:
        result = await connection.play(session, url, connection.Retries(max_connect_attempts, reconnect_delay_seconds))
    finally:
        await session.finish(result)
    return result


def run_policy_main(policy_factory: Callable[[], Policy]) -> int:
    """Make a policy, play one episode, and return the exit code that the league expects."""
    try:
        if isinstance(policy_factory, Policy):
            raise PlayerError(f"give the class and not an instance, as in main_for({type(policy_factory).__name__})")
        asyncio.run(play_episode(policy_factory()))
    except KeyboardInterrupt:
        return 130
    except PlayerError as error:
        log(str(error))
        return 1
    except Exception:
        log("the policy could not play", traceback.format_exc())
        return 1
    return 0


def main_for(policy_factory: Callable[[], Policy]) -> NoReturn:
    """The whole of a policy's `__main__`: play one episode and exit."""
    sys.exit(run_policy_main(policy_factory))
