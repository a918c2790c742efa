import asyncio
import threading

import pytest

from tournament.concurrency import write_in_thread


async def test_a_cancelled_write_ends_before_its_caller_does(tmp_path):
    began, may_end = threading.Event(), threading.Event()

    def write(text):
        began.set()
        may_end.wait()
        (tmp_path / "file").write_text(text)

    task = asyncio.create_task(write_in_thread(write, "whole"))
    await asyncio.to_thread(began.wait)
    task.cancel()
    await asyncio.wait([task], timeout=0.05)
    was_waiting = not task.done()
    may_end.set()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert was_waiting
    assert (tmp_path / "file").read_text() == "whole"
