"""A match's results, and its replay in the league's shape, so that every viewer reads it."""

from collections.abc import Sequence
from dataclasses import asdict
from math import floor
from typing import Any, cast

from lab.games.factory_sim.briefing import goal
from lab.games.factory_sim.record import SeatResult
from lab.games.factory_sim.simulator import StartingScene, water
from lab.games.factory_sim.tools.schema import Json
from lab.replay.schema import RecordedSeat, SeatExtras, Setting, Task
from lab.replay.writer import encode_replay
from lab.seat import ClockMode
from lab.seat.tiles import runs_east
from tournament.game import Match

SCENE_SPACING = 160  # tiles: a replay has one map, so the scenes of a batch lie side by side on it
_MARGIN = 12  # tiles of map around what a scene holds


def results(match: Match, seats: Sequence[SeatResult]) -> Json:
    return {
        "names": [player.name for player in match.players],
        "scores": [seat.score for seat in seats],
        "task_key": match.task,
        "split": match.rules["split"],
        "metrics": [[asdict(scene) for scene in seat.scenes] for seat in seats],
    }


def replay_of(match: Match, scenes: Sequence[StartingScene], played: Sequence[SeatResult]) -> bytes:
    seats = [
        RecordedSeat(
            slot=slot,
            name=player.name,
            final_score=it.score,
            steps=it.steps,
            lab=SeatExtras(unreliable=bool(it.unreliable)),
        )
        for slot, (player, it) in enumerate(zip(match.players, played, strict=True))
    ]
    config, task = {**match.rules, "task": match.task}, Task(match.task, goal(match.task))
    setting = Setting(match.world, match.seed, cast(ClockMode, match.clock))
    return encode_replay(config, setting, task, map_of(scenes), seats, results(match, played))


def map_of(scenes: Sequence[StartingScene]) -> Json:
    resources: list[list[Any]] = []
    water_runs, corners = [], []
    for n, scene in enumerate(scenes):
        east, blueprint = n * SCENE_SPACING, scene.blueprint
        contents = [blueprint["character"], *blueprint["resources"], *blueprint["entities"]]
        xs, ys = ([floor(each["position"][axis]) for each in contents] for axis in (0, 1))
        x0, x1, y0, y1 = min(xs) - _MARGIN, max(xs) + _MARGIN, min(ys) - _MARGIN, max(ys) + _MARGIN
        corners += [(x0 + east, y0), (x1 + east, y1)]
        water_runs += runs_east((x + east, y) for x, y in water() if x0 <= x < x1 and y0 <= y < y1)
        for ore in blueprint["resources"]:
            resources.append([ore["name"], floor(ore["position"][0]) + east, floor(ore["position"][1]), ore["amount"]])
    xs, ys = ([corner[axis] for corner in corners] for axis in (0, 1))
    spawn_x, spawn_y = scenes[0].blueprint["character"]["position"]
    return {
        "bounds": {"x0": min(xs), "y0": min(ys), "x1": max(xs), "y1": max(ys)},
        "resources": resources,
        "water": water_runs,
        "trees": [],
        "spawn": {"x": spawn_x, "y": spawn_y},
    }
