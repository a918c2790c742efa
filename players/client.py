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

from players._harness import connection, telemetry
from players._harness.connection import PlayerError
from players._harness.log import log
from players._harness.policy import Decided, FunctionPolicy, Json, Policy
from players._harness.session import Session

__all__ = ["Decided", "FunctionPolicy", "Json", "PlayerError", "Policy", "main_for", "play_episode", "run_policy_main"]


async def play_episode(policy: Policy, url: str | None = None) -> Json:
    """Play one episode and return its results, which are empty if the server went away in mid-game."""
    url = url or os.environ.get("COWORLD_PLAYER_WS_URL") or os.environ.get("COGAMES_ENGINE_WS_URL")
    if not url:
        raise PlayerError("no game to join: play this policy with `lab match`, or set COWORLD_PLAYER_WS_URL")
    session = Session(policy)
    result: Json = {}
    try:
        result = await connection.play(session, url)
    finally:
        if destination := os.environ.get("COWORLD_PLAYER_ARTIFACT_UPLOAD_URL"):
            await telemetry.upload(session.telemetry.archive(result), destination)
        await session.finish(result)
    return result


def run_policy_main(factory: Callable[[], Policy]) -> int:
    """Make a policy, play one episode, and return the exit code that the league expects."""
    try:
        if isinstance(factory, Policy):
            raise PlayerError(f"give the class and not an instance, as in main_for({type(factory).__name__})")
        asyncio.run(play_episode(factory()))
    except KeyboardInterrupt:
        return 130
    except PlayerError as error:
        log(str(error))
        return 1
    except Exception:
        log("the policy could not play", traceback.format_exc())
        return 1
    return 0


def main_for(factory: Callable[[], Policy]) -> NoReturn:
    """The whole of a policy's `__main__`: play one episode and exit."""
    sys.exit(run_policy_main(factory))
