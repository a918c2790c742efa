import json

import pytest

from lab.tui.board import Board, State
from lab.tui.replay import replay_events
from tournament.errors import LabError


def league_replay():
    steps = [
        {"step": 0, "code": "move_to(ore)", "noop": False, "output": "ok", "error": False, "score": 4.0},
        {"step": 1, "code": "", "noop": True, "output": "", "error": False, "score": 6.0, "wall_ms": 0},
    ]
    return {
        "format": "cogame-factorio-replay",
        "version": 1,
        "task": {"key": "open_play"},
        "seats": [
            {"slot": 0, "name": "bot", "final_score": 6.0, "steps": steps},
            {"slot": 1, "name": "bot", "final_score": 0.0, "steps": []},
        ],
        "result": {"end_reason": "steps_cap"},
    }


def board_of(folder, replay):
    (path := folder / "replay.json").write_text(json.dumps(replay))
    return Board(replay_events(path))


def test_a_league_replay_becomes_a_finished_match(tmp_path):
    board = board_of(tmp_path, league_replay())
    assert [(row.name, row.mean, row.noop_steps) for row in board.standings] == [
        ("bot (0)", 6, 1),
        ("bot (1)", 0, 0),
    ]
    assert [(step.gain, step.failed) for step in board.log(board.matches[0], 0)] == [(4, False), (2, True)]


def test_a_replay_of_a_fault_is_not_scored(tmp_path):
    board = board_of(tmp_path, {**league_replay(), "result": {"end_reason": "sim_fault"}})
    assert (board.matches[0].state, board.standings[0].mean) == (State.FAULTED, None)


@pytest.mark.parametrize("change", [{"format": "other"}, {"version": 2}, {"seats": []}, {"seats": [{"name": 1}]}])
def test_a_foreign_file_is_refused(tmp_path, change):
    with pytest.raises(LabError, match=r"replay\.json is"):
        board_of(tmp_path, {**league_replay(), **change})
