import asyncio
import signal
import threading
from contextlib import closing

import pytest

from lab.api.loop import LoopThread


def test_ctrl_c_is_raised_once_the_work_has_cleaned_up():
    cleaned = []

    async def work():
        try:
            await asyncio.sleep(0.2)  # for the caller to begin waiting
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            cleaned.append(True)

    with closing(LoopThread()) as loop:
        with pytest.raises(KeyboardInterrupt):
            loop.run(work())
        assert cleaned
