"""Ordinary programs notice nothing, and a runaway one costs a step."""

import platform
import sys

import pytest

from lab.seat import SeatLost, confinement_problem

ORDINARY = [
    "import math, json, itertools, random\nprint(json.dumps(list(itertools.pairwise([math.pi, random.random()]))))",
    "import numpy as np\nprint(np.linalg.inv(np.eye(200) * 2).sum(), np.fft.fft([1, 2]), np.random.rand())",
    "import fractions, decimal, statistics, heapq, bisect, graphlib, sqlite3, lzma, hashlib, unicodedata, tomllib\n"
    "print(statistics.mean([decimal.Decimal(1), decimal.Decimal(2)]), hashlib.sha1(b'').hexdigest())",
    "import datetime, uuid\nprint(datetime.datetime.now().year > 2000, len(str(uuid.uuid4())), 'é'.encode('cp850'))",
    "import threading, concurrent.futures\nmeeting = threading.Barrier(32)\n"
    "print(sum(concurrent.futures.ThreadPoolExecutor(32).map(meeting.wait, [20] * 32)), len(bytes(5 * 10**8)))",
    "import json, traceback\ntry:\n    x = json.loads('{')\nexcept ValueError:\n"
    "    print(traceback.format_exc().splitlines()[-4:])",
    "def f():\n    return place_entity(Prototype.Boiler, position=Position(x=500, y=500))\nx = f()",
    "x = mov_to(1)",
]


async def test_ordinary_programs_give_the_same_output_confined_or_not(open_seat):
    confined, free = await open_seat(), await open_seat(confined=False)
    outcomes = [await confined.run(code) for code in ORDINARY]
    assert outcomes == [await free.run(code) for code in ORDINARY]
    assert [outcome.error for outcome in outcomes] == [False] * 6 + [True] * 2


@pytest.mark.parametrize(
    ("runaway", "timeout", "shown"),
    [
        ("while True: pass", 0.25, "TimeoutError"),
        ("while True:\n try:\n  while True: pass\n except BaseException:\n  pass", 0.25, "TimeoutError"),
        (
            "exec('while True:\\n try:\\n  while True: pass\\n except BaseException: pass')",
            0.25,
            "TimeoutError",
        ),
        ("import sys\nsys.exit()", 45, "SystemExit"),
        ("import os\nos._exit(1)", 45, "exit code 1"),
        ("x = bytearray(10 * 10**9)", 45, "MemoryError"),
        ("import numpy\nx = numpy.ones(10 * 10**9, 'u1')", 45, "MemoryError"),
        ("x = []\nwhile True:\n    x.append(bytes(10**7))", 45, "out of memory"),
        ("def f():\n    return f()\nx = f()", 45, "RecursionError"),
        ("import sys\nsys.setrecursionlimit(10**9)\nf = lambda g: g(g)\nx = f(f)", 45, ""),
        ("print('x' * 10**9)", 45, "MemoryError"),
        ("for i in range(1000):\n    print('x' * 10**6)", 45, "xxx"),
        ("execute_node = None\nx = 1", 45, "execute_node is part of FLE's evaluator"),
        ("def eval_with_timeout(code):\n    return 0, 0, ''", 45, "choose another name"),
    ],
)
async def test_a_runaway_program_costs_one_step(open_seat, runaway, timeout, shown):
    seat = await open_seat(program_timeout_seconds=timeout)
    before = await seat.run("x = place_entity(Prototype.WoodenChest, position=Position(2, 2))")
    outcome = await seat.run(runaway)
    assert outcome.error
    assert shown in outcome.output
    after = await seat.run("print(len(get_entities()))")
    assert (after.error, after.output) == (False, "1: (1,)")
    assert after.snapshot["entities"] == before.snapshot["entities"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a filter for each processor")
async def test_a_machine_that_cannot_confine_plays_only_when_told_not_to(open_seat, monkeypatch):
    assert confinement_problem() is None
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    assert "--unconfined" in confinement_problem()
    with pytest.raises(SeatLost, match="--unconfined"):
        await open_seat()
    assert not (await (await open_seat(confined=False)).run("sleep(1)")).error
