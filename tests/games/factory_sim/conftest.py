import json

import pytest
import tomli_w

from lab.api import Lab

REASON = "needs the toolplay extra: pip install '.[toolplay]'"


class _NeedsTheExtra(pytest.Module):
    def collect(self):
        pytest.importorskip("fsim", reason=REASON)
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name != "test_without_extra.py":
        return _NeedsTheExtra.from_parent(parent, path=module_path)
    return None


@pytest.fixture
def rollout():
    """Makes a rollout whose `use` calls a tool and returns the decoded reply."""
    from lab.games.factory_sim.rollout import Rollout
    from lab.games.factory_sim.rules import parse_rules
    from lab.games.factory_sim.simulator import sample_scene

    def make(task, number=0, **table):
        rules = parse_rules(table)
        made = Rollout(sample_scene(task, rules.split, number), rules)
        made.use = lambda tool, **arguments: json.loads(made.call(tool, arguments).output)
        return made

    return make


@pytest.fixture(scope="package")
def factory_lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def run(factory_lab, tmp_path):
    """Plays a config of these players and settings, by default one smelting-line scene each."""

    def play(*players, **settings):
        named = [{"name": f"p{n}", **player} for n, player in enumerate(players)]
        table = {"tasks": ["construct_smelting_line"], "format": "solo", "rounds": 1, **settings, "players": named}
        (tmp_path / "config.toml").write_text(tomli_w.dumps(table))
        return factory_lab.run(tmp_path / "config.toml", out=tmp_path / "run")

    return play
