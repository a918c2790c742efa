"""The baselines that need no model, by name."""

from importlib import import_module

from players.client import PlayerError, Policy

SCRIPTED = ("idle", "handcraft", "burner", "engineer")


def scripted_policy(name: str, variable: str) -> Policy:
    """`variable` is where the name came from."""
    if (known := name.strip().casefold()) not in SCRIPTED:
        raise PlayerError(f"{variable} is {name!r}. Choose from: {', '.join(SCRIPTED)}")
    policy: Policy = getattr(import_module(f"players.{known}_player"), f"{known.title()}Policy")()
    return policy
