"""The baselines that need no model, by name."""

from collections.abc import Callable

from players.burner_player import BurnerPolicy
from players.client import PlayerError, Policy
from players.engineer_player import EngineerPolicy
from players.handcraft_player import HandcraftPolicy
from players.idle_player import IdlePolicy

SCRIPTED: dict[str, Callable[[], Policy]] = {
    "idle": IdlePolicy,
    "handcraft": HandcraftPolicy,
    "burner": BurnerPolicy,
    "engineer": EngineerPolicy,
}


def scripted_policy(name: str, variable: str) -> Policy:
    """`variable` is where the name came from."""
    if (known := name.strip().casefold()) not in SCRIPTED:
        raise PlayerError(f"{variable} is {name!r}. Choose from: {', '.join(SCRIPTED)}")
    return SCRIPTED[known]()
