"""Gathers stone, then makes one mistake in a program and one in its own code."""

from players.client import Policy, main_for

GATHER = """
stone = nearest(Resource.Stone)
move_to(stone)
print(harvest_resource(stone, 10))
"""


class Smith(Policy):
    def program(self, step, observation):
        return [GATHER, "print(anvil)"][step]


if __name__ == "__main__":
    main_for(Smith)
