"""A packed policy plays against `lab serve`, under the league's own local runner.

python -m venv /tmp/coworld && /tmp/coworld/bin/pip install coworld==0.1.64
LAB_TEST_COWORLD=/tmp/coworld/bin/coworld scripts/with-docker scripts/test -k league_runner
"""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

COWORLD = os.environ.get("LAB_TEST_COWORLD")
NOT_NEEDED_TO_SERVE = {"playwright", "anthropic", "openai", "botocore", "mypy", "dask", "distributed", "pip", "test"}

pytestmark = pytest.mark.skipif(not COWORLD, reason="needs the league's command: set LAB_TEST_COWORLD to its path")


@pytest.fixture
def game_image(standin):
    """This environment and this checkout, as an image."""
    from tests.containers.standin import ROOT, archive_of

    library = Path(sysconfig.get_path("stdlib"))
    folders = [
        *(entry for entry in library.iterdir() if entry.name != "site-packages"),
        *Path(sysconfig.get_path("purelib")).iterdir(),
        *(ROOT / package for package in ("lab", "tournament", "players")),
    ]
    files = [Path(sys.executable), Path(sys.prefix, "pyvenv.cfg")]
    for folder in (folder for folder in folders if folder.name not in NOT_NEEDED_TO_SERVE):
        files += filter(Path.is_file, [folder, *folder.rglob("*")])
    image = f"{standin.image}-game"
    changes = ["VOLUME /tmp", f"ENV HOME=/tmp LD_LIBRARY_PATH={sys.base_prefix}/lib"]
    standin.api.import_image_from_data(archive_of(list(map(str, files))), *image.split(":"), changes=changes)
    yield image
    standin.api.remove_image(image, force=True)


def manifest(game_image, player_image):
    text = {"type": "text", "value": "See the lab's docs."}
    tokens = {"type": "array", "minItems": 1, "maxItems": 4, "items": {"type": "string"}}
    config = {"players": [{"name": "one"}, {"name": "two"}], "num_agents": 2, "max_steps": 3}
    described = {"name": "lab", "description": "The lab."}
    game = {
        "version": "0.1.0",
        "owner": "tests",
        "runnable": {"type": "game", "image": game_image, "run": [sys.executable, "-m", "lab", "serve"]},
        "config_schema": {"type": "object", "required": ["tokens"], "properties": {"tokens": tokens}},
        "results_schema": {"type": "object", "required": ["scores"]},
        "protocols": {"player": text, "global": text},
        "docs": {"readme": text},
    }
    return {
        "game": described | game,
        "player": [described | {"id": "packed", "type": "player", "image": player_image}],
        "variants": [described | {"id": "short", "game_config": config}],
        "certification": {"game_config": config, "players": [{"player_id": "packed"}] * 2},
    }


def test_it_scores_as_in_the_lab_and_its_replay_loads(lab, standin, base, game_image):
    tag = f"{standin.image}-mine"
    assert lab("new", "mine")[0] == lab("pack", "mine.py", "--base", base, "--tag", tag)[0] == 0
    Path("manifest.json").write_text(json.dumps(manifest(game_image, tag)))
    command = [COWORLD, "run-episode", "manifest.json", tag, "--output-dir", "episode", "--verify-replay"]
    # The runner must reach the game past the suite's dead-end proxy, and write no notes for coding agents.
    variables = os.environ | {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1", "COWORLD_AGENT_GUIDANCE": "0"}
    run = subprocess.run([*command, "--timeout-seconds", "240"], env=variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr

    assert lab("match", "mine.py", "--steps", 3, "--out", "here")[0] == 0
    there, here = (json.loads(Path(folder, "results.json").read_text()) for folder in ("episode", "here"))
    assert (there["steps_completed"], there["noop_steps"]) == ([3, 3], [0, 0])
    assert there["scores"] == here["scores"] * 2 != [0, 0]
    with zipfile.ZipFile("episode/policy_artifact_0.zip") as telemetry:
        assert json.loads(telemetry.read("summary.json"))["steps_answered"] == 3
