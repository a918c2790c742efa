"""Tells a policy that hangs before it connects from one that a busy machine is holding up.

Only its own time counts: the processor time that it uses, and the time in which it wants none.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

PATIENCE_SECONDS = 30.0
SAMPLE_SECONDS = 1.0
_IDLE_SHARE = 0.01  # of a processor


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    queued: bool  # it is running, or waiting for a processor or the disk


async def runs_out(measure: Callable[[], Awaitable[Usage]], settled: Callable[[], bool]) -> bool:
    """Wait until the policy has had its time, or `settled` says that it connected or ended, which is False."""
    own_seconds = cpu_before = 0.0
    while own_seconds < PATIENCE_SECONDS:
        await asyncio.sleep(SAMPLE_SECONDS)
        if settled():
            return False
        usage = await measure()
        worked = max(usage.cpu_seconds - cpu_before, 0.0)  # less, when a child has ended
        idle = worked < _IDLE_SHARE * SAMPLE_SECONDS and not usage.queued
        own_seconds += SAMPLE_SECONDS if idle else min(worked, SAMPLE_SECONDS)
        cpu_before = usage.cpu_seconds
    return not settled()


def usage_of_tree(pid: int) -> Usage:
    import psutil

    cpu_seconds, queued = 0.0, False
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                cpu_seconds += sum(process.cpu_times()[:2])
                if sys.platform == "linux":  # on macOS a sleeping process has the status "running" too
                    queued |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return Usage(cpu_seconds, queued)
