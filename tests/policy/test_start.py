import pytest

from lab.policy.start import player_variables
from tournament.config.model import Player


@pytest.mark.parametrize(("listed", "expected"), [("", "127.0.0.1"), (".corp", ".corp,127.0.0.1"), ("*", "*")])
def test_the_games_socket_is_never_reached_through_a_proxy(monkeypatch, listed, expected):
    monkeypatch.setenv("NO_PROXY", listed)
    variables = player_variables(Player(name="p", baseline="idle"), 0, "ws://127.0.0.1:8000/player?token=secret")
    assert variables["no_proxy"] == variables["NO_PROXY"] == expected
