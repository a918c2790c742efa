"""A match's results, and its replay in the league's shape, so that every viewer reads it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import floor
from typing import Any

import msgspec

from lab.games.factorio.replay import FORMAT, VERSION
from lab.games.factory_sim.arguments import Json
from lab.games.factory_sim.briefing import goal
from lab.games.factory_sim.record import Played, Step
from lab.games.factory_sim.simulator import Scene, water
from lab.games.factory_sim.tiles import runs_east
from lab.replay.decisions import public_part
from tournament.game import Match

SCENE_SPACING = 160  # tiles: a replay has one map, so the scenes of a row lie side by side on it
_MARGIN = 12  # tiles of map around what a scene holds


def results(match: Match, seats: Sequence[Played]) -> Json:
    return {
        "names": [player.name for player in match.players],
        "scores": [seat.score for seat in seats],
        "task_key": match.task,
        "split": match.rules["split"],
        "metrics": [[asdict(scene) for scene in seat.scenes] for seat in seats],
    }


def encode_replay(match: Match, scenes: Sequence[Scene], seats: Sequence[Played]) -> bytes:
    result = results(match, seats)
    replay = {
        "format": FORMAT,
        "version": VERSION,
        "config": {**match.rules, "task": match.task},
        "names": result["names"],
        "task": {"key": match.task, "goal_description": goal(match.task)},
        "map": map_of(scenes),
        "seats": [
            {
                "slot": slot,
                "name": match.players[slot].name,
                "final_score": seat.score,
                "dead": False,
                "steps": [_step(number, step) for number, step in enumerate(seat.steps)],
                "lab": {"unreliable": seat.doubt is not None},
            }
            for slot, seat in enumerate(seats)
        ],
        "result": result,
        "lab": {"world": match.world, "seed": match.seed, "clock": match.clock},
    }
    return json.dumps(replay, separators=(",", ":"), default=msgspec.to_builtins).encode()


def _step(number: int, step: Step) -> Json:
    return {
        "step": number,
        "code": step.code,
        "noop": False,
        "output": step.output,
        "error": step.error,
        "score": step.score,
        "wall_ms": round((step.think_seconds + step.run_seconds) * 1000),
        **step.snapshot,
        "lab": {"decision": public_part(step.decision)} if step.decision else {},
    }


def map_of(scenes: Sequence[Scene]) -> Json:
    resources: list[list[Any]] = []
    lakes, corners = [], []
    for n, scene in enumerate(scenes):
        east, blueprint = n * SCENE_SPACING, scene.blueprint
        things = [blueprint["character"], *blueprint["resources"], *blueprint["entities"]]
        xs, ys = ([floor(thing["position"][axis]) for thing in things] for axis in (0, 1))
        x0, x1, y0, y1 = min(xs) - _MARGIN, max(xs) + _MARGIN, min(ys) - _MARGIN, max(ys) + _MARGIN
        corners += [(x0 + east, y0), (x1 + east, y1)]
        lakes += runs_east((x + east, y) for x, y in water() if x0 <= x < x1 and y0 <= y < y1)
        for ore in blueprint["resources"]:
            resources.append([ore["name"], floor(ore["position"][0]) + east, floor(ore["position"][1]), ore["amount"]])
    xs, ys = ([corner[axis] for corner in corners] for axis in (0, 1))
    spawn_x, spawn_y = scenes[0].blueprint["character"]["position"]
    return {
        "bounds": {"x0": min(xs), "y0": min(ys), "x1": max(xs), "y1": max(ys)},
        "resources": resources,
        "water": lakes,
        "trees": [],
        "spawn": {"x": spawn_x, "y": spawn_y},
    }
