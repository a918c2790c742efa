import random
import time

import psutil
import pytest

from lab.seat import ForkServer, NotCopyable, SeatLost
from lab.seat.program import pickling

pytestmark = pytest.mark.skipif(not ForkServer().can_copy_seats, reason="only where the fork server forks")

MESSY = """
import builtins, dataclasses, enum, functools, itertools, math, random, sys, time, types
import numpy
import xml.dom.minidom
from collections import defaultdict, deque

@dataclasses.dataclass
class Job:
    machine: object
    visits: int = 0
    def visit(self):
        self.visits += 1
        return inspect_inventory(self.machine)[Prototype.Coal]

class Phase(enum.Enum):
    BUILD = 1
    TEND = 2

def counter():
    count = 0
    def bump():
        nonlocal count
        count += 1
        return count
    return bump, lambda: count

def coal(machine):
    return inspect_inventory(machine)[Prototype.Coal]

library = types.ModuleType("library")
exec("calls = 0\\ndef count():\\n    global calls\\n    calls += 1", vars(library))
sys.modules["library"] = library
Job = Job  # FLE keeps no class otherwise
Phase = Phase
pair = counter()
jobs = deque([Job(furnace)])
alias = jobs
tools = {"coal": coal, "wait": time.sleep, "clock": time.time, "look": functools.partial(get_entities, radius=9)}
by_name = defaultdict(lambda: Phase.BUILD)
ids = itertools.count(5)
tiles = {(x * 7919 % 1000, x) for x in range(300)}
tiles -= {(x * 7919 % 1000, x) for x in range(290)}
math.tau = 6
builtins.answer = 42
Position.twice = lambda self: self.x * 2
drawn = [random.random(), numpy.random.rand(), time.time()]
"""
USES_IT = """
import library as imported
x = [tools["wait"](2), pair[0](), pair[0](), library.count(), tiles.update((n, n) for n in range(9))]
print(jobs[0].visit(), alias[0].visits, isinstance(jobs[0], Job), dataclasses.asdict(Job(1)), pair[1](), imported.calls)
print(tools["coal"](furnace), tools["clock"](), len(tools["look"]()), by_name["x"] is Phase.BUILD, next(ids))
print(tiles.pop(), list(tiles), math.tau, answer, player_location.twice(), xml.dom.minidom.__name__)
print(random.random(), numpy.random.rand())
move_to(furnace.position.left(9))
coal(7)
"""


async def test_a_copy_goes_on_exactly_as_the_original_does(open_seat, smelter):
    seat = await open_seat(seed=3)
    assert not (await seat.run(smelter)).error
    assert not (outcome := await seat.run(MESSY)).error, outcome.traceback
    checkpoint = await seat.checkpoint()
    original = await seat.run(USES_IT)
    assert "Step 1, line 28, in coal" in original.traceback
    seat.close()
    async with await checkpoint.open_seat() as copy:
        checkpoint = await copy.checkpoint()
        assert await copy.run(USES_IT) == original
    async with await checkpoint.open_seat() as copy_of_copy:
        assert await copy_of_copy.run(USES_IT) == original


async def test_a_checkpoint_outlives_a_seat_that_is_closed_at_once(seat):
    await seat.run("count = 0")
    for _ in range(5):
        await seat.run("count += 1")
        checkpoint = await seat.checkpoint()
        seat.close()
        seat = await checkpoint.open_seat()
    async with seat:
        assert (await seat.run("print(count)")).output == "1: (5,)"


async def test_a_copy_is_confined(seat, tmp_path):
    note = tmp_path / "note"
    async with await (await seat.checkpoint()).open_seat() as copy:
        assert "PermissionError" in (await copy.run("import os\nos.fork()")).output
    await seat.run(f"class Note:\n    def __reduce__(self):\n        return open, ({str(note)!r}, 'w')\nnote = Note()")
    with pytest.raises(SeatLost, match="Permission denied"):
        await (await seat.checkpoint()).open_seat()
    assert not note.exists()


async def test_what_cannot_be_copied_is_named_and_the_seat_plays_on(seat):
    waiting = "import threading\nx = threading.Event()\nthreading.Thread(target=x.wait).start()"
    for code, cause in [
        ("x = (n for n in 'ab')", "generator"),
        ("x = bytes(20_000_000)", "bytes"),
        (waiting, "thread"),
    ]:
        await seat.run(code)
        with pytest.raises(NotCopyable, match=cause):
            await seat.checkpoint()
    assert (await seat.run("print(x.is_set())")).output == "1: (False,)"


async def test_a_checkpoint_s_process_ends_with_its_last_user(forks, seat):
    def descendants():
        return set(psutil.Process(forks.pid).children(recursive=True))

    before = descendants()
    copy = await (await seat.checkpoint()).open_seat()
    assert (await copy.run("print(1)")).output == "1: (1,)"
    assert len(descendants() - before) == 3  # the checkpoint, and the copy's host and program process
    copy.close()
    await seat.skip()  # The loop closes a socket a turn later.
    deadline = time.monotonic() + 30
    while descendants() - before:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_copied_set_keeps_its_order_through_later_changes():
    chance = random.Random(0)

    def change(members, seed):
        chance = random.Random(seed)
        for _ in range(chance.choice([3, 30, 600])):
            member = chance.choice([chance.randrange(200) * 1000, chance.randrange(9) / 7, (chance.randrange(30), "x")])
            chance.choice([members.add, members.add, members.discard, lambda _: members and members.pop()])(member)

    for _ in range(200):
        change(original := set(), chance.random())
        copy, frozen = pickling.loads(pickling.dumps([original, frozenset(original)], []), [])
        assert list(frozen) == list(frozenset(original))
        change(original, seed := chance.random())
        change(copy, seed)
        assert list(copy) == list(original)
