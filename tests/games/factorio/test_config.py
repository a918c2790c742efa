"""What is refused before anything is played, in a game config and in a tournament's."""

import subprocess
import sys

import pytest

from lab.games.factorio.config import parse_game_config
from lab.games.factorio.game import Factorio
from lab.games.registry import AllGames
from tournament.config.model import Config, Player
from tournament.config.validation import build_config
from tournament.errors import ConfigError

GAME = {"players": [{"name": "a"}], "tokens": ["t"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_step": 3}, "max_step: unknown key 'max_step'. Did you mean 'max_steps'?"),
        ({"task": "open-play"}, "Did you mean 'open_play'?"),
        ({"max_steps": 129}, "max_steps: must be less than or equal to 128."),
        ({"max_steps": True}, "max_steps: must be a valid integer."),
        ({"game_speed": float("nan")}, "game_speed: must be a finite number."),
        ({"step_deadline_seconds": 0}, "must be greater than 0."),
        ({"fast": False}, "false needs real Factorio"),
        ({"tokens": ["a", "b"]}, "tokens: needs one for each of the 1 players"),
        ({"num_agents": 2}, "num_agents: must equal"),
        ({"players": []}, "players: must have at least 1 item"),
        ({"players": ["a"]}, "players.0: must be an object"),
        ({"players": [{"nmae": "a"}]}, "Did you mean 'name'?"),
    ],
)
def test_a_bad_game_config(change, message):
    with pytest.raises(ConfigError) as raised:
        parse_game_config(GAME | change)
    assert message in str(raised.value)


def resolve(player=None, **settings):
    return Factorio().resolve(Config(players=[Player(name="p", **player or {"baseline": "idle"})], **settings))


def test_resolving_fills_in_defaults_and_spellings():
    config = resolve({"baseline": "Burner"}, clock="PAUSED", rules={"game_speed": 5})
    assert (config.tasks, config.world, config.clock) == (("open_play",), "embedded", "paused")
    assert (config.players[0].baseline, config.rules["max_steps"]) == ("burner", 30)
    assert Factorio().resolve(config) == config


@pytest.mark.parametrize(
    ("settings", "key", "message"),
    [
        ({"tasks": ["iron_plate"]}, "tasks", "Did you mean 'iron_plate_throughput'?"),
        ({"world": "embeded"}, "world", "Did you mean 'embedded'?"),
        ({"world": "docker:"}, "world", "is no image's name"),
        ({"world": "a:27000,b"}, "world", "'b' is no HOST:PORT"),
        ({"world": "a:65536"}, "world", "is no HOST:PORT"),
        ({"clock": "pause"}, "clock", "Did you mean 'paused'?"),
        ({"rules": {"strikes": 1}}, "rules.strikes", "Did you mean 'strike_limit'?"),
        ({"rules": {"fast": False}}, "rules.fast", "false needs real Factorio"),
        ({"player": {"baseline": "burnr"}}, "players.p.baseline", "Did you mean 'burner'?"),
        ({"player": {"image": "../tag"}}, "players.p.image", "is no image's name"),
        ({"player": {"baseline": "idle", "cpus": 2}}, "players.p.cpus", "only an image has limits"),
        ({"player": {"module": "players.nobody"}}, "players.p.module", "there is no module"),
        ({"player": {"module": "..x"}}, "players.p.module", "there is no module"),
        ({"player": {"command": ["python bot.py"]}}, "players.p.command", "one word an entry"),
    ],
)
def test_a_bad_tournament(settings, key, message):
    with pytest.raises(ConfigError) as raised:
        resolve(**settings)
    assert raised.value.key == key and message in raised.value.problem


def test_checking_a_config_loads_nothing_heavy():
    script = """
import sys
from lab.games.factorio.game import Factorio
from lab.games.registry import AllGames
from tournament.config.model import Config, Player
game = Factorio()
game.fingerprint(game.resolve(Config(players=[Player(name="p", baseline="burner")])).players[0])
print([name for name in ("fle", "aiohttp", "lupa", "players", "docker") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("variant", ["open_play", "iron_plate_throughput", "solo"])
@pytest.mark.parametrize(("rules", "budget"), [({"max_steps": 2}, 3000), ({"wall_clock_budget_seconds": 9}, 9)])
def test_a_variant_has_the_leagues_budget_unless_the_config_sets_one(tmp_path, variant, rules, budget):
    players = [{"name": name, "baseline": name} for name in ("idle", "burner")]
    config = build_config({"variant": variant, "players": players, "rules": rules}, tmp_path, AllGames())
    assert config.rules.items() >= (rules | {"wall_clock_budget_seconds": budget}).items()
