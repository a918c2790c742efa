"""The compiled simulation gives the interpreted one's results, and never stands in for an edited source."""

import os
import shutil
import subprocess
import sys

import pytest

from lab.compiled import BUILDS, LAB, is_compiled

ROOT = LAB.parent
needs_a_build = pytest.mark.skipif(not is_compiled(), reason="run `python -m scripts.compilation` first")

# It prints `repr`, in which 1 differs from 1.0 and every bit of a float shows.
PLAY = """
from random import Random
from lab.compiled import is_compiled
from lab.engine.geometry import Box
from lab.engine.sim.lab_map import lab_world
from lab.engine.sim.pathfinding import PathRequest, find_path
from lab.engine.sim.walkability import Walker
from scripts.benchmarks.factory import factory
from tests.engine.sim.rigs import Rig
from tests.engine.sim.test_random_factories import play

print(is_compiled())
for seed in range(12):
    print(play(seed, Rig.run))
world = factory(1)
world.advance(20_000)
print(dict(world.forces["player"].items.produced))
print([(entity, entity.status, entity.energy) for entity in world.buildings.values()])
surface, random = lab_world().surface, Random(0)
for reach in (0.2, 0.49, 0.74) * 4:
    ends = [(random.uniform(-110, 70), random.uniform(-25, 115)) for _ in range(2)]
    walker = Walker(Box.around((0.0, 0.0), reach), frozenset({"player-layer"}))
    print(find_path(surface, PathRequest(*ends, walker, 0.5, True)))
"""
STATE = "import lab.engine; print(lab.compiled.is_compiled(), lab.engine.geometry.turned(0, 1))"


def python(folder, *arguments, **variables):
    environment = os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}"} | variables
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    """A copy of the lab, with its build, and of the scripts."""
    for folder in (LAB, ROOT / "scripts"):
        shutil.copytree(folder, tmp_path / folder.relative_to(ROOT), ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def builds_in(checkout):
    return checkout / BUILDS.relative_to(ROOT)


@needs_a_build
def test_both_forms_give_the_same_results(checkout):
    compiled = python(checkout, "-c", PLAY).stdout.splitlines()
    shutil.rmtree(builds_in(checkout))
    interpreted = python(checkout, "-c", PLAY).stdout.splitlines()
    assert (compiled[0], interpreted[0], len(compiled)) == ("True", "False", 27)
    assert compiled[1:] == interpreted[1:]


@needs_a_build
def test_an_edited_source_is_interpreted_until_the_edit_is_undone(checkout):
    source = checkout / "lab/engine/geometry.py"
    original = source.read_text()
    source.write_text(original.replace("direction + 2 * quarters", "direction - 2 * quarters"))
    assert python(checkout, "-B", "-c", STATE).stdout == "False 6\n"
    source.write_text(original)
    assert python(checkout, "-B", "-c", STATE).stdout == "True 2\n"


@needs_a_build
def test_a_build_that_cannot_be_loaded_is_passed_over(checkout):
    for library in builds_in(checkout).glob("*/*.so"):
        library.write_text("for another system")
    assert python(checkout, "-c", STATE).stdout == "False 2\n"


@needs_a_build
def test_a_second_checkout_takes_the_build_from_the_cache(checkout):
    cache = checkout / "cache"
    cache.mkdir()
    builds_in(checkout).rename(cache / "compiled")
    done = python(checkout, "-m", "scripts.compilation", LAB_CACHE_DIR=str(cache), LAB_COMPILE="1", CC="false")
    assert (done.returncode, done.stderr) == (0, "")
    assert python(checkout, "-c", STATE).stdout == "True 2\n"


@pytest.mark.parametrize(
    ("variables", "reason"),
    [({"LAB_COMPILE": "0"}, "LAB_COMPILE is 0"), ({"LAB_COMPILE": "1", "CC": "no-such-cc"}, "no C compiler")],
)
def test_without_a_build_the_engine_still_runs_and_the_reason_is_given(checkout, variables, reason):
    shutil.rmtree(builds_in(checkout), ignore_errors=True)
    refused = python(checkout, "-m", "scripts.compilation", **variables)
    assert refused.returncode == 1
    assert reason in refused.stderr
    assert python(checkout, "-c", STATE).stdout == "False 2\n"
