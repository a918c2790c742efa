import pytest

from lab.replay.output import beside, highlighted, marked_lines, readable
from tournament.events import StepPlayed

FAILURE = "1: ('fine',)\n2: ('Error occurred:\\n  Line 2: x = 1 / 0\\n\\nZeroDivisionError: division by zero',)"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("9: ('extracted plates:', 168)", "9: extracted plates: 168"),
        ("2: (Inventory(coal=3),)", "2: (Inventory(coal=3),)"),
        ("1: (5)", "1: (5)"),
        ("1: ('\\x1b[2J',)", "1: \\x1b[2J"),
        ("1: " + "(" * 500 + ")" * 500, "1: " + "(" * 500 + ")" * 500),
    ],
    ids=["literals", "reprs", "no tuple", "escape sequence", "too deep"],
)
def test_prints_read_as_printed(output, expected):
    assert readable(output) == expected


def test_only_the_failure_is_red_and_its_line_is_known():
    text = highlighted(FAILURE, error=True)
    [red] = [text.plain[span.start : span.end] for span in text.spans if span.style == "red"]
    assert red.startswith("2: Error occurred:\n")
    assert red.endswith("\nZeroDivisionError: division by zero")
    assert marked(FAILURE) == (2,)


def test_a_failing_bare_call_is_blamed_too():
    assert marked("1: ('going',)\n3: ('\\nException: too far away',)") == (3,)


def test_a_line_that_fle_takes_from_an_earlier_step_is_not_marked():
    assert marked("1: ('Error occurred:\\n  Line 1: f()\\n  Line 4: a = 1\\n\\nKeyError: 0',)") == (1,)


def test_fle_s_lines_give_way_to_a_real_traceback():
    report = "Error occurred:\n  Line 1: f('\\n')\n  Line 4: a = 1\n\nKeyError: 0"
    output = f"1: ('Line 2: kept',)\n1: {(report,)}"
    assert readable(beside("Traceback", output)) == "1: Line 2: kept\n1: Error occurred:\nKeyError: 0"
    assert beside("", output) == output


def marked(output):
    return marked_lines(StepPlayed(match="", seat=0, step=0, score=0, output=output, error=True))
