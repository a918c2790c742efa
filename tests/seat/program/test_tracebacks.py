HELPERS = """\
# Helpers

def halve(count):
    return count / 0

def check():
    assert False

def build(at):
    check() if at is None else place_entity(Prototype.StoneFurnace, position=at)

def descend(depth):
    return descend(depth + 1)
"""


async def test_it_goes_through_the_functions_of_earlier_steps(seat):
    await seat.skip()
    await seat.run(HELPERS)
    outcome = await seat.run("x = halve(4)\na = 1\nb = 2\nprint('not reached')")
    assert outcome.traceback == (
        "Traceback (most recent call last):\n"
        "  Step 2, line 1\n    x = halve(4)\n"
        "  Step 1, line 4, in halve\n    return count / 0\n"
        "ZeroDivisionError: division by zero"
    )
    assert outcome.error_lines == [1]
    assert "Line 4: print(" in outcome.output  # FLE's own text, wrong as it is
    assert "Traceback" not in outcome.observation_json

    outcome = await seat.run("for n in range(2):\n    if n:\n        build(None)\nsleep(1)")
    assert [line.strip() for line in outcome.traceback.splitlines()[1::2]] == [
        "Step 3, line 3",
        "Step 1, line 10, in build",
        "Step 1, line 7, in check",
        "AssertionError",
    ]
    assert outcome.error_lines == [3]

    outcome = await seat.run("build(Position(x=90, y=90))")
    assert "In the tool call\n    place_entity(Prototype.StoneFurnace, position=Position(x=90.0, y=90.0))" in (
        outcome.traceback
    )
    assert len((await seat.run("descend(0)")).traceback.splitlines()) < 10


async def test_functions_at_the_same_line_of_two_steps_are_told_apart(seat):
    await seat.run("tests = [lambda: 1 / 0]")
    await seat.run("tests += [lambda: 2 / 0]")
    assert "Step 0, line 1, in <lambda>\n    tests = [" in (await seat.run("x = tests[0]()")).traceback
    assert "Step 1, line 1, in <lambda>\n    tests += [" in (await seat.run("x = tests[1]()")).traceback


async def test_only_lines_that_ran_are_marked(seat):
    await seat.run("\n\ntry:\n    x = 1 / 0\nexcept Exception as error:\n    kept = error")
    for code, lines, ending in [
        ("raise kept\n#\n#\nnot_reached = 1", [1], "ZeroDivisionError: division by zero"),
        ("x = [\n    1,\n    {}['key'],\n]", [3], "KeyError: 'key'"),
        ("try:\n    x = {}[1]\nexcept KeyError:\n    assert 0, 'no'", [4], "AssertionError: no"),
        ("def wait():\n    sleep(60)\nwhile True:\n    wait()", [2, 4], "limit of 45 seconds"),
        ("x = 1\ny = = 2", [], "Step 5, line 2\n    y = = 2\nSyntaxError: invalid syntax"),
    ]:
        outcome = await seat.run(code)
        assert outcome.error_lines == lines
        assert outcome.traceback.endswith(ending)
        assert ("While that was being handled" in outcome.traceback) == code.startswith("try")


async def test_a_breakpoint_says_how_to_get_a_console(seat):
    await seat.skip()
    outcome = await seat.run("breakpoint()\nprint('on')")
    assert (outcome.error, outcome.output) == (False, "2: ('on',)")
    assert "lab.world(REPLAY, step=1)" in outcome.warnings[0]
