import json
import textwrap
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import pytest_asyncio

from lab.games.factorio.game import Factorio
from tournament.config.model import Config, Player
from tournament.events import PolicyFailed, StepPlayed
from tournament.game import Match, Outcome


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def game():
    async with Factorio() as game:
        await game.forks.ready()  # from here on it serves each test's own event loop
        yield game


@dataclass
class Played:
    outcome: Outcome
    events: list
    folder: Path
    world: str

    @property
    def results(self):
        return self.outcome.results

    @property
    def replay(self):
        return json.loads((self.folder / "replay.json").read_text())

    @property
    def failures(self):
        return [event for event in self.events if isinstance(event, PolicyFailed)]

    def steps(self, seat=0):
        return [event for event in self.events if isinstance(event, StepPlayed) and event.seat == seat]


@pytest.fixture
def play(game, tmp_path):
    """Play a match among baselines' names, policy files, or the fields of a player."""
    numbers = count()

    async def play(
        *sources, task="open_play", seed=0, clock="league", world="embedded", emit=lambda event: None, **rules
    ):
        players = []
        for seat, source in enumerate(sources):
            if not isinstance(source, dict):
                source = {"file" if isinstance(source, Path) else "baseline": source}
            players.append(Player(**{"name": f"p{seat}", "cwd": tmp_path} | source))
        config = game.resolve(Config(players=players, world=world, rules={"max_steps": 2} | rules))
        folder = tmp_path / f"match-{next(numbers)}"
        folder.mkdir()
        events = []
        match = Match("m", task, seed, config.world, clock, config.rules, config.players)
        outcome = await game.play(match, folder, lambda event: (events.append(event), emit(event)))
        return Played(outcome, events, folder, config.world)

    return play


@pytest.fixture
def write(tmp_path):
    def write(name, text=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    return write


@pytest.fixture
def policy(write):
    """Write a policy file from the body of its `program`."""

    def policy(body, name="policy.py", top=""):
        return write(
            name,
            "import os, signal, subprocess, sys, time\n"
            "from players.client import Policy, main_for\n"
            f"{top}\n"
            "class Mine(Policy):\n"
            "    def program(self, step, observation):\n"
            f"{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n"
            "if __name__ == '__main__':\n"
            "    main_for(Mine)\n",
        )

    return policy
