"""Whatever happens to a stored file, it is named, nothing crashes, and resuming mends the run."""

import asyncio
import contextlib
import json
import re
import shlex
import shutil

import pytest

from lab.views.cli.commands import dispatch
from lab.views.cli.standings import print_stored
from tests.tournament.counting import Counting, play, write_config
from tournament.errors import LabError
from tournament.events import MatchFaulted
from tournament.run_folder.reader import StoredRun

DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:9]),
    "zeroed": lambda path: path.write_bytes(bytes(len(path.read_bytes()))),
    "deleted": lambda path: path.unlink(),
}
ODD_VALUES = ["NaN", "1e999", "-1", "1e308", "1" + "0" * 400, "null", '""', "[]", "{}"]


@pytest.fixture(scope="module")
def _played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    asyncio.run(play(write_config(folder, {"a": "1 raise", "b": "2"}, "rounds = 2"), folder / "run"))
    return folder


@pytest.fixture
def run(_played, tmp_path):
    return shutil.copytree(_played / "run", tmp_path / "run")


@pytest.fixture
def resume(_played, run):
    """Gives the matches that were played, and what was said to be damaged."""

    def resume():
        events = asyncio.run(play(_played / "config.toml", run, game := Counting()))
        return game.played, [event.message for event in events if isinstance(event, MatchFaulted)]

    return resume


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["replay.json", "events.jsonl"])
def test_a_damaged_replay_or_event_log_is_named_and_played_again(run, resume, capsys, name, damage):
    DAMAGE[damage](path := min(run.rglob(name)))
    assert dispatch(["standings", str(run)]) == 1
    out, err = capsys.readouterr()
    assert "2 of 2 matches" in out and f"{path} is " in err
    played, [message] = resume()
    assert played == [path.parent.name] and str(path) in message
    assert dispatch(["standings", str(run)]) == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("replay.json", ":", "?"),
        ("events.jsonl", '"seat": 0', '"seat": 7'),
        ("events.jsonl", '"score": 1.0', '"score": NaN'),
        ("match.json", '"score": 1.0', '"score": NaN'),
        ("match.json", '"score": 1.0', '"score": 1e999'),
    ],
)
def test_resuming_finds_damage_inside_a_file(run, resume, name, old, new):
    path = min(run.rglob(name))
    path.write_text(path.read_text().replace(old, new, 1))
    played, [message] = resume()
    assert played == [path.parent.name] and message.startswith(f"{path} is damaged")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_plan_is_written_again_and_costs_no_match(run, resume, damage):
    DAMAGE[damage](run / "run.json")
    with pytest.raises(LabError, match=r"run\.json is (damaged|missing)") as raised:
        StoredRun(run).plan()
    assert shlex.split(str(raised.value).rpartition(": ")[2])[-3:] == [str(run / "config.toml"), "--out", str(run)]
    assert resume() == ([], [])
    assert dispatch(["standings", str(run)]) == 0


def test_files_that_an_editor_saved_are_not_damaged(run, resume):
    for path in run.rglob("*.json*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert dispatch(["standings", str(run)]) == 0
    assert resume() == ([], [])


def with_each_value_marked(value):
    """Copies of a JSON value, each with one part of it replaced by the text ODD."""
    yield "ODD"
    if isinstance(value, dict):
        yield from ({**value, key: odd} for key, part in value.items() for odd in with_each_value_marked(part))
    elif isinstance(value, list) and value:
        yield from ([odd, *value[1:]] for odd in with_each_value_marked(value[0]))


@pytest.mark.parametrize("name", ["run.json", "match.json", "statistics.json"])
def test_no_value_anywhere_in_a_file_makes_the_standings_crash(run, capsys, name):
    path = min(run.rglob(name))
    for marked in with_each_value_marked(json.loads(path.read_text())):
        for odd in ODD_VALUES:
            path.write_text(json.dumps(marked).replace('"ODD"', odd))
            with contextlib.suppress(LabError):
                print_stored(run, "markdown")
            assert not re.search(r"\b(nan|inf)\b", capsys.readouterr().out)
