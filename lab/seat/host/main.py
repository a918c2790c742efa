"""The host's loop: answer the lab's requests, one step at a time."""

import socket
import traceback

from fle.eval.tasks import TaskFactory

from lab.engine import Engine
from lab.process.channel import Channel, Message
from lab.seat.clock import SimulatedClock
from lab.seat.host.league import league_warnings
from lab.seat.host.remote import WallClock, WorldLost
from lab.seat.host.runner import Run, Runner
from lab.seat.host.server_reset import set_up
from lab.seat.host.throughput import ThroughputMeter
from lab.seat.host.view import View, read_view
from lab.seat.patches import LabInstance
from lab.seat.tasks import THROUGHPUT_TASK_KEYS
from lab.seat.types import FinalOutcome, SeatLost, SeatSpec, Server, StepOutcome
from lab.seat.world import Clock, InstantLink, TimedLink, World

_WAY_OUT = "Try --world docker."


class Host:
    def __init__(self, spec: SeatSpec, requests: socket.socket, instance: LabInstance, world: World, clock: Clock):
        self._spec, self._instance = spec, instance
        self._world, self._clock = world, clock
        self._task = TaskFactory.create_task(spec.task)
        self._meter = ThroughputMeter(self._task) if spec.task in THROUGHPUT_TASK_KEYS else None
        # The host's reads take no game time. A step's round trip stands for them.
        instance.use(InstantLink(world))
        instance.set_speed(spec.game_speed)
        self._view = self._look(with_entities=True)
        self._runner = Runner(requests, spec, world, clock, instance.initial_score)
        self._latest_score = 0.0
        self._score_before_overdraft: float | None = None

    def task(self) -> Message:
        return {
            "task_key": self._task.task_key,
            "goal_description": self._task.goal_description,
            "agent_instructions": self._task.get_agent_instructions(0),
            "starting_inventory": self._instance.initial_inventory,
        }

    def run(self, code: str, think_seconds: int, with_entities: bool) -> StepOutcome:
        self._wait_for_policy(think_seconds)
        run = self._runner.run(code, self._view.character)
        self._view = self._look(with_entities)
        if run.process_lost:
            self._runner.replace_process()
        if run.overdrawn_by and self._score_before_overdraft is None:
            self._score_before_overdraft = self._latest_score
        return self.outcome(code, run)

    def skip(self, seconds: int, with_entities: bool) -> StepOutcome:
        self._wait_for_policy(seconds)
        self._view = self._look(with_entities)
        return self.outcome()

    def outcome(self, code: str = "", run: Run | None = None) -> StepOutcome:
        view = self._view
        score, throughput, verification = view.production_score, None, None
        if self._meter:
            score = throughput = self._meter.check(view.world_tick, view.flows)
            verification = self._meter.verification(throughput)
        self._latest_score = score
        faults = self._take_faults() + view.problems
        return StepOutcome(
            output=run.output if run else "",
            error=run.error if run else False,
            score=score,
            production_score=view.production_score,
            throughput=throughput,
            observation_json=view.observation_json(
                score=score,
                speed=float(self._spec.game_speed),
                verification=verification,
                program={"code": code, "output": run.output, "error": run.error} if run else None,
            ),
            snapshot=view.snapshot(),
            league_seconds=self._clock.now,
            warnings=[*faults, *league_warnings(run), *run.habits] if run else faults,
            unreliable=bool(faults),
            score_before_overdraft=self._score_before_overdraft,
        )

    def finish(self) -> FinalOutcome:
        """The production score and tick are those of the last step: the holdout adds to neither."""
        throughput = None
        if self._meter:
            self._clock.resume()
            self._instance.use(TimedLink(self._world, self._clock))
            throughput = self._meter.holdout(self._instance)
            self._instance.use(InstantLink(self._world))
        faults = self._take_faults()
        return FinalOutcome(
            score=self._view.production_score if throughput is None else throughput,
            production_score=self._view.production_score,
            throughput=throughput,
            tick=self._view.action_tick,
            league_seconds=self._clock.now,
            warnings=faults,
            unreliable=bool(faults),
            score_before_overdraft=self._score_before_overdraft,
        )

    def _wait_for_policy(self, seconds: int) -> None:
        self._clock.resume()
        self._clock.charge_round_trip(seconds if self._spec.clock == "league" else 0)

    def _look(self, with_entities: bool) -> View:
        """Read the world for the policy, whose turn it now is."""
        if self._spec.clock == "paused":
            self._clock.pause()
        return read_view(self._instance, with_entities)

    def _take_faults(self) -> list[str]:
        return [f"{fault.removesuffix('.')}. {_WAY_OUT}" for fault in self._world.take_faults()]


def serve(channel: Channel, requests: socket.socket, instance: LabInstance, engine: Engine) -> None:
    """Host one seat: on `engine`, which `instance` has set up, unless the seat's spec names a server."""
    try:
        fields, _ = channel.receive()
        server = fields.pop("server")
        spec = SeatSpec(**fields, server=server and Server(**server))
        if spec.server:
            instance, world = set_up(spec.server, spec.fast)
            host = Host(spec, requests, instance, world, WallClock(world))
        else:
            host = Host(spec, requests, instance, engine, SimulatedClock(engine, spec.seed))
        channel.send(host.task())
        while True:
            match channel.receive():
                case {"do": "open"}, _:
                    _send_step(channel, host.outcome())
                case {"do": "run", "seconds": seconds, "with_entities": with_entities}, code:
                    _send_step(channel, host.run(code, seconds, with_entities))
                case {"do": "skip", "seconds": seconds, "with_entities": with_entities}, _:
                    _send_step(channel, host.skip(seconds, with_entities))
                case {"do": "finish"}, _:
                    channel.send(vars(host.finish()))
    except (SeatLost, WorldLost) as loss:
        channel.send({"failure": str(loss)})
    except Exception:
        channel.send({"failure": f"the seat's host failed:\n{traceback.format_exc()}"})


def _send_step(channel: Channel, outcome: StepOutcome) -> None:
    fields = dict(vars(outcome))
    channel.send(fields, fields.pop("observation_json"))
