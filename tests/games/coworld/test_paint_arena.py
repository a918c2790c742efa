"""A real game, from its own manifest. `scripts/paint-arena` fetches it."""

import asyncio
import json
import os
import sys
from pathlib import Path

import aiohttp
import pytest

from lab.api import LabError
from lab.games.registry import hosted_viewer

PACKAGES = Path(sys.prefix, "paint-arena")
MANIFEST = PACKAGES / "coworld/examples/paintarena/coworld_manifest_template.json"
SWEEPER = {"name": "sweeper", "baseline": "sweep-painter"}
STAYS = """
import os, websockets.sync.client
with websockets.sync.client.connect(os.environ["COWORLD_PLAYER_WS_URL"]) as socket:
    for message in socket:
        if '"final"' in message:
            break
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not MANIFEST.exists(), reason="needs Paint Arena: run scripts/paint-arena"),
]


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return {"manifest": str(MANIFEST), "local": True, "cwd": str(PACKAGES)}


def test_it_plays_a_tournament_with_the_scores_of_its_own_results(lab, configure, game, tmp_path):
    stays = {"name": "stays", "command": ["python", "-c", STAYS], "cwd": str(PACKAGES)}
    game["config"] = {"max_ticks": 30, "tick_rate": 30, "player_connect_timeout_seconds": 60}
    run = lab.run(configure([SWEEPER, stays], game=game, rounds=2), out=tmp_path / "run")

    assert (run.faults, sorted(match.names[0] for match in run.matches)) == ([], ["stays", "sweeper"])
    for match in run.matches:
        replay = json.loads((match.folder / "replay.json").read_text())
        assert match.scores == match.results["painted_tiles"] == replay["results"]["scores"]
        assert (replay["config"]["width"], match.results["ticks"]) == (12, 30)
    assert [(row.name, row.wins, row.policy_failures) for row in run.standings] == [("sweeper", 2, 0), ("stays", 0, 0)]
    assert run["stays"].mean == 1
    assert lab.run(run.folder).plan == run.plan
    assert asyncio.run(replay_in_its_viewer(run.matches[0].folder))["results"] == run.matches[0].results


async def replay_in_its_viewer(match):
    async with hosted_viewer(match) as url, aiohttp.ClientSession() as session:
        socket = await session.ws_connect(url.replace("/client", ""))
        return await socket.receive_json()


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"config": {"tick_rate": 600}}, "game.config.tick_rate: 600 is greater than the maximum of 60"),
        ({"config": {"maxticks": 5}}, "game.config.maxticks: unknown key .* Did you mean 'max_ticks'"),
        ({"vary": {"width": [8, 2]}}, "game.vary.width: 2 is less than"),
        ({"seats": 3}, "game.seats: the manifest wants at most 2"),
        ({"variant": "defualt"}, "game.variant: .* Did you mean 'default'"),
    ],
)
def test_its_schema_is_checked_before_play(lab, configure, game, keys, problem):
    with pytest.raises(LabError, match=problem):
        lab.run(configure([SWEEPER], game=game | keys))
