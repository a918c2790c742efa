import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from players import parameters
from players.client import param
from players.parameters import VALUES_ENV_VAR, declaration, written


@pytest.fixture(autouse=True)
def _nothing_declared(monkeypatch):
    monkeypatch.setattr(parameters, "_declared", {})


def test_a_parameter_has_its_default_until_it_is_given_a_value(monkeypatch):
    assert param("smelters", 4, low=1, high=20) == 4
    monkeypatch.setenv(VALUES_ENV_VAR, json.dumps({"smelters": 10, "share": 1, "ore": "Copper", "belts": "true"}))
    values = [
        param("smelters", 4, low=1, high=20),
        param("share", 0, low=0.0, high=1.0),
        param("ore", "iron", choices=["iron", "copper"]),
        param("belts", False),
    ]
    assert repr(values) == "[10, 1.0, 'copper', True]"


@pytest.mark.parametrize("given", ["21", "0", "2.5", "nan", "1e999", "ten", "", True])
def test_a_value_that_is_not_allowed_is_named_with_those_that_are(given):
    with pytest.raises(ValueError, match=r"^smelters must be a whole number from 1 to 20, not \w"):
        declaration("smelters", 4, 1, 20).parse(given)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"name": "a=b", "default": 1}, "a name starts with a letter"),
        ({"name": "a", "default": 0, "low": 1, "high": 2}, "the default, 0, is not a whole number from 1 to 2"),
        ({"name": "a", "default": None}, "None is not a finite number, a string or a bool"),
        ({"name": "a", "default": 1, "choices": [2]}, "not among the choices"),
        ({"name": "a", "default": 1, "choices": [1], "low": 0}, "without choices"),
        ({"name": "a", "default": 1, "low": "0"}, "must be finite numbers"),
        ({"name": "a", "default": 1, "low": 0, "high": 2, "log": True}, "a low above 0"),
    ],
)
def test_a_declaration_that_makes_no_sense_says_why(arguments, problem):
    with pytest.raises(ValueError, match=problem):
        param(**arguments)


def test_two_declarations_of_a_name_must_agree():
    assert param("fuel", 5) == param("fuel", 5)
    with pytest.raises(ValueError, match="declared twice"):
        param("fuel", 6)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text())
def test_a_value_survives_being_written_and_read(value):
    assert repr(declaration("a", value).parse(written(value))) == repr(value)
