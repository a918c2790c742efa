import pytest
from yarl import URL

from lab.games.factorio.config import parse_game_config
from lab.games.factorio.episode import Episode
from lab.policy.redaction import Redactor
from lab.replay.schema import Setting
from lab.seat import Server
from tournament.errors import HostFault


async def test_a_world_that_never_comes_up_is_a_fault_with_its_cause(game, dead_end):
    config = parse_game_config({"players": [{"name": "a"}, {"name": "b"}], "tokens": ["a", "b"]})
    nowhere = Server("127.0.0.1", URL(dead_end).port, "password")
    with pytest.raises(HostFault, match="world did not come up: could not connect"):
        await Episode(config, Setting("embedded"), Redactor([])).play(game.forks, [None, nowhere], confined=True)
