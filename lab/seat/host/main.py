"""The host's loop: answer the lab's requests, one step at a time."""

import socket
import traceback
from collections.abc import Callable

from fle.eval.tasks import TaskFactory

from lab.seat.channel import Channel, Message
from lab.seat.hooks import LabInstance
from lab.seat.host.league import league_warnings
from lab.seat.host.runner import ProgramProcess, Run
from lab.seat.host.throughput import ThroughputMeter
from lab.seat.host.view import read_view
from lab.seat.tasks import THROUGHPUT_TASK_KEYS
from lab.seat.values import FinalOutcome, SeatSpec, StepOutcome
from lab.seat.world import Clock, InstantLink, TimedLink, World


class Host:
    def __init__(self, spec: SeatSpec, requests: socket.socket, instance: LabInstance, world: World, clock: Clock):
        self._spec, self._requests, self._instance = spec, requests, instance
        self._world, self._clock = world, clock
        self._task = TaskFactory.create_task(spec.task)
        self._meter = ThroughputMeter(self._task) if spec.task in THROUGHPUT_TASK_KEYS else None
        # The host's reads take no game time. A step's round trip stands for them.
        instance.use(InstantLink(world))
        instance.set_speed(spec.game_speed)
        self._view = read_view(instance)
        self._process = self._start_process()

    def task(self) -> Message:
        return {
            "task_key": self._task.task_key,
            "goal_description": self._task.goal_description,
            "agent_instructions": self._task.get_agent_instructions(0),
            "starting_inventory": self._instance.initial_inventory,
        }

    def run(self, code: str, think_seconds: int) -> StepOutcome:
        self._wait_for_policy(think_seconds)
        run = self._process.run(code, self._view.character)
        self._view = read_view(self._instance)
        if run.process_lost:
            self._process = self._start_process()
        return self.outcome(code, run)

    def skip(self, seconds: int) -> StepOutcome:
        self._wait_for_policy(seconds)
        self._view = read_view(self._instance)
        return self.outcome()

    def outcome(self, code: str = "", run: Run | None = None) -> StepOutcome:
        view = self._view
        score, throughput, verification = view.production_score, None, None
        if self._meter:
            score = throughput = self._meter.check(view.world_tick, view.flows)
            verification = self._meter.verification(throughput)
        faults = self._world.take_faults() + view.problems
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
            warnings=faults + (league_warnings(run) if run else []),
            unreliable=bool(faults),
        )

    def finish(self) -> FinalOutcome:
        """The production score and tick are those of the last step: the holdout adds to neither."""
        throughput = None
        if self._meter:
            self._instance.use(TimedLink(self._world, self._clock))
            throughput = self._meter.holdout(self._instance)
            self._instance.use(InstantLink(self._world))
        faults = self._world.take_faults()
        return FinalOutcome(
            score=self._view.production_score if throughput is None else throughput,
            production_score=self._view.production_score,
            throughput=throughput,
            tick=self._view.action_tick,
            league_seconds=self._clock.now,
            warnings=faults,
            unreliable=bool(faults),
        )

    def _wait_for_policy(self, seconds: int) -> None:
        self._clock.charge_round_trip()
        if self._spec.clock == "league":
            self._clock.sleep(seconds)

    def _start_process(self) -> ProgramProcess:
        return ProgramProcess(self._requests, self._spec, self._world, self._clock)


def serve(
    channel: Channel,
    requests: socket.socket,
    instance: LabInstance,
    world: World,
    clock_for_seed: Callable[[int], Clock],
) -> None:
    """Host one seat on a world that `instance` has set up."""
    try:
        spec = SeatSpec(**channel.receive()[0])
        host = Host(spec, requests, instance, world, clock_for_seed(spec.seed))
        channel.send(host.task())
        while True:
            match channel.receive():
                case {"do": "open"}, _:
                    _send_step(channel, host.outcome())
                case {"do": "run", "seconds": seconds}, code:
                    _send_step(channel, host.run(code, seconds))
                case {"do": "skip", "seconds": seconds}, _:
                    _send_step(channel, host.skip(seconds))
                case {"do": "finish"}, _:
                    channel.send(vars(host.finish()))
    except Exception:
        channel.send({"failure": traceback.format_exc()})


def _send_step(channel: Channel, outcome: StepOutcome) -> None:
    fields = dict(vars(outcome))
    channel.send(fields, fields.pop("observation_json"))
