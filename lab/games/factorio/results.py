"""An episode's results, with exactly the league's keys."""

from lab.games.factorio.records import SeatRecord
from lab.games.factorio.wire import Json


def results(task: str, seats: list[SeatRecord], wall_seconds: float) -> Json:
    return {
        "names": [seat.name for seat in seats],
        "scores": [seat.totals.score for seat in seats],
        "production_scores": [seat.totals.production_score for seat in seats],
        "throughputs": [seat.totals.throughput for seat in seats],
        "task_key": task,
        "steps_completed": [seat.programs_run for seat in seats],
        "error_steps": [seat.error_steps for seat in seats],
        "noop_steps": [seat.noop_steps for seat in seats],
        "dead_seats": [seat.dead for seat in seats],
        "noop_causes": [seat.noop_causes for seat in seats],
        "final_ticks": [seat.totals.tick for seat in seats],
        "end_reason": _end_reason(seats),
        "wall_clock_seconds": wall_seconds,
    }


def _end_reason(seats: list[SeatRecord]) -> str:
    if any(seat.lost for seat in seats):
        return "sim_fault"
    return "wall_clock" if any(seat.out_of_time for seat in seats) else "steps_cap"
