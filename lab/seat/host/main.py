"""The host's loop: answer the lab's requests, one step at a time."""

import json
import socket
import traceback
import zlib
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import msgspec
from fle.eval.tasks import TaskFactory

from lab.engine import Engine
from lab.engine.errors import NotSaveable
from lab.engine.sim.surface import kinds_where
from lab.process.channel import Channel, Message
from lab.seat.clock import SimulatedClock
from lab.seat.conditions import Conditions
from lab.seat.edits import Advance, Edit
from lab.seat.host.details import SceneRecorder
from lab.seat.host.editor import Editor, EditRefused
from lab.seat.host.league import league_report, league_warnings
from lab.seat.host.program_world import ProgramWorld
from lab.seat.host.remote import WallClock, WorldLost
from lab.seat.host.runner import ProgramResult, Runner
from lab.seat.host.server_reset import set_up
from lab.seat.host.throughput import ThroughputMeter
from lab.seat.host.unearned_items import UnearnedItems
from lab.seat.host.view import WorldReader, WorldState
from lab.seat.patches.required.instance import LabInstance
from lab.seat.tasks import THROUGHPUT_TASK_KEYS
from lab.seat.types import FinalOutcome, SeatLost, SeatSpec, Server, StepOutcome
from lab.seat.world import Clock, InstantLink, SeatWorld, TimedLink

_SPLITTERS = kinds_where(lambda prototype, force: prototype.type == "splitter")
_ADVICE = "Try --world docker."
_HOLDOUT_FAILED = (
    "The holdout measured nothing, because a program slept for a time that is no whole number of ticks, such as "
    "sleep(0.33). After that FLE cannot let the factory run, in the league either. Sleep whole seconds."
)
_HOLDOUT_DIFFERS = (
    "A program replaced `sleep`, as `from time import sleep` does. The lab's holdout uses FLE's own, but the league's "
    "calls the program's, and so measures over another length of time."
)


class SeatHost:
    def __init__(
        self,
        spec: SeatSpec,
        requests: socket.socket,
        instance: LabInstance,
        world: SeatWorld,
        clock: Clock,
        saveable: bool = False,
    ):
        self._is_try = False  # this process is a fork that plays one step, and shows no entities
        self._spec, self._requests, self._instance = spec, requests, instance
        self._world, self._clock = world, clock
        self._task = TaskFactory.create_task(spec.task)
        self._meter = ThroughputMeter(self._task) if spec.task in THROUGHPUT_TASK_KEYS else None
        # The host's reads show one moment. `_observe` charges for the league's.
        instance.use(InstantLink(world))
        instance.set_speed(spec.game_speed)
        if spec.inventory is not None:
            self._editor().set_inventory(spec.inventory)
        self._reader = WorldReader(instance, world)
        self._view = self._look()
        self._scenes = SceneRecorder(world, self._meter.item if self._meter else "", self._view.world_tick)
        self._holdout: list[tuple[float, str]] = []
        self._latest_score = 0.0
        self._steps_played = 0
        self._sleep_is_replaced = False
        self._unearned = UnearnedItems(world)
        self._program_world = ProgramWorld(spec, world, clock, self._score_now)
        self._runner = Runner(requests, spec, self._program_world, clock, instance.initial_score, saveable)
        self.opening = self.outcome()

    def task(self) -> Message:
        inventory = self._spec.inventory
        return {
            "task_key": self._task.task_key,
            "goal_description": self._task.goal_description,
            "agent_instructions": self._task.get_agent_instructions(0),
            "starting_inventory": self._instance.initial_inventory if inventory is None else dict(inventory),
            "programs_run_again": self._runner.programs_to_run_again,
        }

    def run(self, code: str, think_seconds: int) -> StepOutcome:
        self._wait_for_policy(think_seconds)
        run = self._runner.run(self._steps_played, code, self._view.character)
        time_use = self._program_world.time_use()
        time_use["observation"] = self._observe()
        if run.process_lost:
            self._runner.replace_process()
        self._sleep_is_replaced = run.replaced_sleep
        return self._end_step(self.outcome(code, run, time_use), self._unearned.recount(self._program_world.actions))

    def skip(self, seconds: int) -> StepOutcome:
        self._wait_for_policy(seconds)
        self._program_world.begin_step()
        self._observe()
        return self._end_step(self.outcome(), [])

    def edit(self, edit: Edit) -> StepOutcome:
        """No time passes but what it asks for, so that a rate over the step is exact."""
        try:
            # Ore that waits in a blocked drill is in no count, so counting across time would later call it unearned.
            with nullcontext() if isinstance(edit, Advance) else self._unearned.giving():
                report = self._editor().make(edit)
        except EditRefused as refusal:
            return replace(self.opening, output=str(refusal), error=True)
        if isinstance(edit, Advance):
            assert isinstance(self._clock, SimulatedClock)
            self._clock.stall(edit.seconds / self._spec.game_speed)
        self._runner.forget_position()
        self._program_world.begin_step()
        self._view = self._look()
        return self._end_step(replace(self.outcome(), output=report), [])

    def try_all(self, channel: Channel, programs: list[str], think_seconds: int, jobs: int) -> None:
        """Send what each would give as the next step, or an empty message. This host stays as it is."""
        from lab.seat.host import tries  # Loading multiprocessing would slow every start.

        def play(code: str) -> StepOutcome:
            self._is_try = True
            return self.run(code, think_seconds)

        can_try = self._runner.prepare_to_save()
        channel.send({"can_try": can_try, "programs_run_again": self._runner.programs_to_run_again})
        for outcome in tries.try_all(self._runner, play, programs, jobs) if can_try else ():
            _send_step(channel, outcome) if outcome else channel.send({})

    def outcome(
        self, code: str = "", run: ProgramResult | None = None, time_use: dict[str, Any] | None = None
    ) -> StepOutcome:
        view = self._view
        score, throughput, verification = view.production_score, None, None
        if self._meter:
            score = throughput = self._meter.check(view.world_tick, view.flows)
            verification = self._meter.verification(throughput)
        output, error = (run.output, run.error) if run else ("", False)
        if self._spec.as_league_server:
            output, error = league_report(run) if run else (output, error)
            score, verification = view.production_score, self._meter.verification(0.0) if self._meter else None
        self._latest_score = score
        faults = self._take_faults() + view.problems
        return StepOutcome(
            output=output,
            error=error,
            score=score,
            production_score=view.production_score,
            throughput=throughput,
            observation_json=view.observation_json(
                score=score,
                speed=float(self._spec.game_speed),
                verification=verification,
                program={"code": code, "output": output, "error": error} if run else None,
            ),
            scene_json="" if self._is_try else self._scenes.scene_json(view, time_use),
            tick=view.action_tick,
            league_seconds=self._clock.now,
            warnings=[*faults, *league_warnings(run), *run.warnings] if run else faults,
            unreliable=bool(faults),
            timeout_cause=run.timeout_cause if run else None,
            decided_by_machine=run is not None and (run.timeout_cause == "real_time" or run.process_lost),
            traceback=run.traceback if run else "",
            error_lines=list(run.error_lines) if run else [],
        )

    def finish(self) -> FinalOutcome:
        """The production score and tick are read after the holdout, as the league does."""
        throughput, doubts = None, []
        self._clock.resume()  # A server must not be left paused.
        if self._meter:
            self._instance.use(TimedLink(self._world, self._clock))
            throughput = self._meter.holdout(self._instance, self._record_window)
            self._instance.use(InstantLink(self._world))
            self._view = self._reader.read(with_entities=False)
            if self._sleep_is_replaced:
                doubts.append(_HOLDOUT_DIFFERS)
            if not self._program_world.action_time.count_is_whole:
                doubts.append(_HOLDOUT_FAILED)
        doubts += self._take_faults()
        score = self._view.production_score if throughput is None else throughput
        return FinalOutcome(
            score=score,
            production_score=self._view.production_score,
            throughput=throughput,
            tick=self._view.action_tick,
            league_seconds=self._clock.now,
            warnings=doubts,
            unreliable=bool(doubts),
            paid_score=self._program_world.overrun.paid_score(score),
            unearned=self._unearned.counts,
            holdout=self._holdout,
        )

    def _record_window(self, made: float) -> None:
        """The world stands still meanwhile, so that looking at it does not change the holdout."""
        self._clock.pause()
        self._instance.use(InstantLink(self._world))
        self._holdout.append((made, self._scenes.scene_json(self._reader.read())))
        self._instance.use(TimedLink(self._world, self._clock))
        self._clock.resume()

    def save(self) -> bytes:
        """This object and all that it holds, with the world. Empty if that could not be loaded again."""
        assert isinstance(self._world, Engine)
        self._view = replace(self._view, entities=[])  # They have been sent.
        if not self._runner.prepare_to_save():
            return b""
        shared = _shared(self._requests, self._instance, self._reader)
        try:
            return zlib.compress(self._world.save(self, shared), level=1)
        except NotSaveable:
            return b""

    @staticmethod
    def load(save: bytes, requests: socket.socket, instance: LabInstance, engine: Engine) -> "SeatHost":
        instance.use(InstantLink(engine))
        host: SeatHost = engine.load(zlib.decompress(save), _shared(requests, instance, WorldReader(instance, engine)))
        instance.set_speed(host._spec.game_speed)
        host._runner.resume()
        return host

    def _editor(self) -> Editor:
        assert isinstance(self._world, Engine)
        return Editor(self._world)

    def _end_step(self, outcome: StepOutcome, warnings: list[str]) -> StepOutcome:
        """Add what the standings need to know of the episode so far."""
        self._steps_played += 1
        self._program_world.end_step(outcome.score)
        paid_score = self._program_world.overrun.paid_score(outcome.score)
        if paid_score is not None:
            warnings.append(
                "Actions have paid out for more time than the steps had. The score keeps that, as in the league, "
                f"but the standings count {paid_score:,.0f} until later steps leave that much time unused."
            )
        warnings += outcome.warnings
        return replace(outcome, warnings=warnings, paid_score=paid_score, unearned=self._unearned.counts)

    def _score_now(self) -> float:
        """In the middle of a step. A rate is measured only between steps."""
        return self._latest_score if self._meter else float(self._instance.namespace.score()[0])

    def _wait_for_policy(self, seconds: int) -> None:
        self._clock.resume()
        self._clock.charge_round_trip(seconds if self._spec.clock == "league" else 0)
        if self._spec.clock == "paused":  # Thinking is free, so these are the seconds of `Policy.wait`.
            self._clock.sleep(seconds)

    def _observe(self) -> float:
        """Look at the world after a step. Returns the seconds that this took."""
        began = self._clock.now
        if costs := self._program_world.costs:
            costs.wait_for_observation(crafts=len(self._view.flows.crafted))
        self._view = self._look()
        return round(self._clock.now - began, 3)

    def _look(self) -> WorldState:
        """Read the world for the policy, whose turn it now is."""
        if self._spec.clock == "paused":
            self._clock.pause()
        if self._is_try and isinstance(self._world, Engine):  # A splitter can be a fault, which only reading finds.
            return self._reader.read(with_entities=bool(self._world.world.surface.census(_SPLITTERS)))
        return self._reader.read()

    def _take_faults(self) -> list[str]:
        return [f"{fault.removesuffix('.')}. {_ADVICE}" for fault in self._world.take_faults()]


def serve(channel: Channel, requests: socket.socket, instance: LabInstance, engine: Engine) -> None:
    """Host one seat: on `engine`, which `instance` has set up, unless the seat's spec names a server."""
    try:
        request, save = channel.receive_bytes()
        fields = request["spec"]
        server, conditions = fields.pop("server"), fields.pop("conditions")
        spec = SeatSpec(**fields, server=server and Server(**server), conditions=Conditions(**conditions))
        if save:
            host = SeatHost.load(save, requests, instance, engine)
        elif spec.server:
            instance, world = set_up(spec.server, spec.fast)
            host = SeatHost(spec, requests, instance, world, WallClock(world))
        else:
            clock = SimulatedClock(engine, spec.seed, spec.conditions.command_delay_ms / 1000)
            host = SeatHost(spec, requests, instance, engine, clock, request["saveable"])
        channel.send(host.task())
        while True:
            match channel.receive():
                case {"do": "open"}, _:
                    _send_step(channel, host.opening)
                case {"do": "run", "seconds": seconds}, code:
                    _send_step(channel, host.run(code, seconds))
                case {"do": "skip", "seconds": seconds}, _:
                    _send_step(channel, host.skip(seconds))
                case {"do": "edit"}, edit:
                    _send_step(channel, host.edit(msgspec.json.decode(edit, type=Edit)))
                case {"do": "try", "seconds": seconds, "jobs": jobs}, programs:
                    host.try_all(channel, json.loads(programs), seconds, jobs)
                case {"do": "save"}, _:
                    channel.send_bytes({}, host.save())
                case {"do": "finish"}, _:
                    channel.send(vars(host.finish()))
    except (SeatLost, WorldLost, EditRefused) as loss:
        channel.send({"failure": str(loss)})
    except Exception:
        channel.send({"failure": f"the seat's host failed:\n{traceback.format_exc()}"})


def _shared(requests: socket.socket, instance: LabInstance, reader: WorldReader) -> dict[str, object]:
    """What a save leaves out, since each host has its own."""
    return {"requests": requests, "instance": instance, "reader": reader}


def _send_step(channel: Channel, outcome: StepOutcome) -> None:
    fields = dict(vars(outcome))
    channel.send(fields, f"{fields.pop('scene_json')}\n{fields.pop('observation_json')}")
