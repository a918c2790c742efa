"""`python -m players`: the one entry point of a player image, switched by a variable."""

import os

from players.client import PlayerError, Policy, main_for
from players.llm_player import LLMPolicy
from players.scripted import scripted_policy


def chosen_policy() -> Policy:
    scripted, prompt = (os.environ.get(name, "").strip() for name in ("PLAYER_SCRIPTED", "PLAYER_PROMPT"))
    if bool(scripted) == bool(prompt):
        raise PlayerError("set one of PLAYER_PROMPT, to a strategy in plain words, and PLAYER_SCRIPTED, to a baseline")
    if prompt or scripted.casefold() == "llm":
        return LLMPolicy()
    return scripted_policy(scripted, "PLAYER_SCRIPTED")


if __name__ == "__main__":
    main_for(chosen_policy)
