"""The lowest baseline: a policy that does nothing, and so scores nothing."""

from players.client import Json, Policy, main_for


class IdlePolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        return "pass"


if __name__ == "__main__":
    main_for(IdlePolicy)
