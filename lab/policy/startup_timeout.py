"""Tells a policy that hangs before it connects from one that a busy machine is holding up.

Time spent computing or idle counts towards the timeout. Time spent waiting for a processor does not.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

TIMEOUT_SECONDS = 30.0
SAMPLE_SECONDS = 1.0
_IDLE_SHARE = 0.01  # of a processor


@dataclass(frozen=True)
class CpuUse:
    cpu_seconds: float
    queued: bool  # it is running, or waiting for a processor or the disk


async def runs_out(measure: Callable[[], Awaitable[CpuUse]], settled: Callable[[], bool]) -> bool:
    """True once the timeout is reached. False as soon as `settled` says that the policy connected or ended."""
    own_seconds = cpu_before = 0.0
    while own_seconds < TIMEOUT_SECONDS:
        await asyncio.sleep(SAMPLE_SECONDS)
        if settled():
            return False
        usage = await measure()
        worked = max(usage.cpu_seconds - cpu_before, 0.0)  # less, when a child has ended
        idle = worked < _IDLE_SHARE * SAMPLE_SECONDS and not usage.queued
        own_seconds += SAMPLE_SECONDS if idle else min(worked, SAMPLE_SECONDS)
        cpu_before = usage.cpu_seconds
    return not settled()


def cpu_use_of_tree(pid: int) -> CpuUse:
    import psutil

    cpu_seconds, queued = 0.0, False
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                cpu_seconds += sum(process.cpu_times()[:2])
                if sys.platform == "linux":  # on macOS a sleeping process has the status "running" too
                    queued |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return CpuUse(cpu_seconds, queued)
