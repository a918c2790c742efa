import pytest

from lab.seat.cache.repeatable import is_repeatable_program
from players.client import as_program


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "import math, secrets as s",
        "from datetime import date",
        "from concurrent.futures import ThreadPoolExecutor",
        "def later():\n    import uuid",
        "from time import localtime as now",
        "time.strftime('%S')",
        "clock = time.process_time",
        "random.seed()",
        "random.Random(None)",
        "random.Random(x=None)",
        "np.random.default_rng().random()",
        "np.empty(3)",
        "random.SystemRandom()",
        "id(drill)",
        "sorted(drills, key=hash)",
        "sys.modules['os']",
        "__import__('os')",
        "LIBRARY = '''\nimport threading\n'''",
        "LIBRARY = textwrap.dedent('''\n    import math\n    import os\n''')",
        "eval('id(1)')",
    ],
)
def test_chance_real_time_addresses_and_threads_are_noticed(code):
    assert not is_repeatable_program(code)


@pytest.mark.parametrize(
    "code",
    [
        "import math, random, time\nfrom collections import deque\nfrom fle.env import *",
        "import numpy as np\nnp.random.default_rng(4), random.Random(7), random.seed(time.time())",
        "for id in ids: print(id, drill.id)",
        "empty = [chest for chest in chests if chest.empty]",
        "# import os\nprint('import more coal (soon)')",
        "this is no Python (",
        "(" * 1000,
        "\0 \ud800",
    ],
)
def test_ordinary_programs_are_repeatable(code):
    assert is_repeatable_program(code)


def draws(filler):
    import secrets

    return secrets.token_hex()


def computes(filler):
    import math

    return math.pi


@pytest.mark.parametrize("length", [0, 100_000], ids=["as text", "packed"])
def test_a_function_that_is_sent_as_a_program_is_read_too(length):
    assert [is_repeatable_program(as_program(each, "x" * length)) for each in (draws, computes)] == [False, True]
