"""The harness's clock, which stands still while the process is suspended, for the lab's own deadlines."""

from typing import TYPE_CHECKING

from lab.process.our_players import load

if TYPE_CHECKING:
    from players import clock
else:
    clock = load("clock")

running_time = clock.running_time
stopped = clock.stopped
suspended_seconds = clock.suspended_seconds
use_for_event_loop = clock.use_for_event_loop
