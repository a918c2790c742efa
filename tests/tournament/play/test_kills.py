"""SIGKILL at random moments, each followed by a resume."""

import random
import subprocess
import sys
import time

import pytest

from tests.tournament.counting import play, write_config
from tournament.run_folder.reader import StoredRun

pytestmark = pytest.mark.slow

RUNNER = """
import asyncio, pathlib, sys
from tests.tournament.counting import play
from tournament.events import MatchFinished

def report(event):
    if isinstance(event, MatchFinished) and not event.stored:
        print(event.match, flush=True)

print(flush=True)
asyncio.run(play(*map(pathlib.Path, sys.argv[1:]), listen=report, jobs=2))
"""


async def test_twenty_kills_leave_every_match_once_and_the_standings_of_an_unbroken_run(tmp_path):
    config = write_config(tmp_path, {str(n): f"luck {n} nap" for n in range(6)}, "rounds = 4")
    rng, out, announced = random.Random(0), tmp_path / "killed", []
    for _ in range(20):
        with subprocess.Popen([sys.executable, "-c", RUNNER, config, out], stdout=subprocess.PIPE, text=True) as runner:
            assert runner.stdout.readline() == "\n"
            for _ in range(rng.randrange(2)):  # some kills come during set-up, and some after a match
                announced += runner.stdout.readline().split()
            time.sleep(rng.uniform(0, 0.06))
            runner.kill()
            announced += runner.stdout.read().split()
    assert 0 < len(announced) == len(set(announced))

    resumed = await play(config, out, jobs=20)
    assert resumed[-2] == (await play(config, tmp_path / "unbroken", jobs=20))[-2]
    matches = sorted(fixture.id for fixture in StoredRun(out).plan().matches)
    assert sorted(results.parent.name for results in out.rglob("results.json")) == matches
    assert any((out / "attempts").iterdir())
