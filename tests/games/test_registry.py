from pathlib import Path

import psutil
import pytest

from lab.api import Lab
from lab.games import registry
from lab.games.factory_sim import LINE
from lab.policy.sources import BASELINES
from lab.views.cli.commands import dispatch
from lab.views.report.run import RunReport
from tests.games.dice import Dice
from tests.views.tui.driving import opened, using


@pytest.fixture
def dice(tmp_path, monkeypatch, request):
    """Adds a fourth game, and gives a config for it."""
    registry.GAMES.append(Dice)
    request.addfinalizer(registry.GAMES.pop)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))  # for the app's tournament process
    monkeypatch.chdir(tmp_path)
    Path("dice.toml").write_text('tasks = ["three_throws"]\nrounds = 2\n[[players]]\nname = "fair"\nbaseline = "fair"')
    return "dice.toml"


def test_a_fourth_game_is_played_and_reported(dice, capsys):
    assert dispatch(["run", dice, "loaded", "--out", "run"]) == 0
    capsys.readouterr()
    assert dispatch(["standings", "run", "--format", "csv"]) == 0
    assert ",loaded," in capsys.readouterr().out.splitlines()[1]

    report = RunReport(Path("run"), None, print)
    assert (report.replays, report.problems) == (2, [])
    assert dispatch(["report", "run"]) == 0
    assert "three_throws" in Path("run/report.html").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match loaded", "loaded is for a dice task. Add --task three_throws."),
        ("match loaded --task three_thorws", "Did you mean 'three_throws'?"),
        ("run --task three_throws", "the default players do not play on dice"),
    ],
)
def test_mistakes_with_a_fourth_game_are_explained(dice, capsys, command, message):
    assert dispatch(command.split()) == 2
    assert message in capsys.readouterr().err


async def test_a_fourth_game_is_played_in_the_app(dice):
    async with using(opened(dice, "loaded", out=Path("run")), (160, 60)) as user:
        await user.press("s")
        await user.sees("FINISHED", "fair lost to loaded")
        await user.press("3")
        await user.sees("threw a")
        await user.press("1")
        await user.sees("three_throws", "open_play", "loaded", "burner")


def test_factorio_offers_the_baselines_that_can_be_started():
    assert list(registry.GAMES[0].baselines) == list(BASELINES)


def fork_servers():
    return {child for child in psutil.Process().children() if "lab.seat.forkserver" in command_of(child)}


def command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_fle_is_loaded_only_for_factorio_and_then_stays(tmp_path):
    pytest.importorskip("fsim")
    others = fork_servers()
    with Lab() as lab:
        assert lab.play("builder", task=LINE, out=tmp_path / "line").scores == [1]
        assert fork_servers() == others
        assert lab.play("burner", steps=1, out=tmp_path / "factorio").scores[0] > 0
        [server] = fork_servers() - others
        lab.play("idle", task=LINE, out=tmp_path / "line")
        assert server.is_running()
    assert fork_servers() == others
