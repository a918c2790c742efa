import pytest

from lab.text import rate


@pytest.mark.parametrize(("value", "shown"), [(None, "0"), (0.28, "0.28"), (0.999, "1"), (1234.5, "1,234")])
def test_a_slow_rate_is_not_shown_as_none(value, shown):
    assert rate(value) == shown
