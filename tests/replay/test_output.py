import pytest

from lab.replay.output import blamed_lines, highlighted, readable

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
    assert blamed_lines(FAILURE) == {2}


def test_a_failing_bare_call_is_blamed_too():
    assert blamed_lines("1: ('going',)\n3: ('\\nException: too far away',)") == {3}
