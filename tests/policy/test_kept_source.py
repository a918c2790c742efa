import pytest

from lab.policy.kept_source import python_source, with_secrets_of
from tournament.config.model import Player


def kept(tmp_path, text, **settings):
    (file := tmp_path / "bot.py").write_bytes(text.encode())
    return python_source(Player(name="bot", file=file, cwd=tmp_path, **settings), [file])[file]


@pytest.mark.parametrize(
    "line",
    [
        'API_KEY = "{}"',
        "password: str = '{}'",
        'client = Client(api_key="{}")',
        'headers = {{"Authorization": "Bearer {}"}}',
        'os.environ["GH_PAT"] = "{}"',
        'token = os.getenv("MY_TOKEN", "{}")',
        'URL = "postgres://me:{}@db/games"',
        "# my old one was sk-ant-{}",
    ],
)
def test_a_secret_in_the_source_is_masked_and_can_be_filled_in_from_todays_file(tmp_path, line):
    original = f"\ufeffimport os\r\nif True:\r\n    {line.format('Zq8v31xkLm0Pw7')}\r\n"
    masked = kept(tmp_path, original)
    assert b"Zq8v31xkLm0Pw7" not in masked
    assert with_secrets_of(original.replace("import os", "import os, sys").encode(), masked) == original.encode()


def test_the_value_of_a_secret_variable_is_masked_under_any_name(tmp_path):
    assert kept(tmp_path, 'x = "swordfish"', env={"DB_PASSWORD": "swordfish"}) == b'x = "[redacted]"'


def test_ordinary_code_is_kept_as_it_is(tmp_path):
    source = """
DRILL_KEY = "BurnerMiningDrill"
TOKEN_VARIABLE = "OPENAI_API_KEY"
MAX_TOKENS = "400000"
rows.sort(key="iron-gear-wheel")
url = f"ws://{host}/player?slot=0&token={token}"
usage = sum(reply[name] for name in ("input_tokens", "output_tokens"))
program = "# pass\\ninsert_item(Prototype.Coal,furnace,quantity=5)"
"""
    assert kept(tmp_path, source).decode() == source
