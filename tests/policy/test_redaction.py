import json
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from lab.policy import log
from lab.policy.redaction import Redactor, secrets_of
from tournament.config.model import Player

SECRET = "0123456789abcdef"


@settings(derandomize=True, deadline=None, database=None)
@given(
    parts=st.lists(st.sampled_from([SECRET, SECRET[:5], SECRET[5:], "0", "\n", "text"]), max_size=12),
    size=st.integers(1, 40),
)
def test_a_log_is_redacted_however_its_writes_are_split(tmp_path_factory, parts, size):
    path, data = tmp_path_factory.getbasetemp() / "split.log", "".join(parts).encode()
    policy_log = log.PolicyLog(path, Redactor([SECRET]))
    for start in range(0, len(data), size):
        policy_log.write(data[start : start + size])
    policy_log.close()
    assert path.read_bytes() == data.replace(SECRET.encode(), b"[redacted]")


def test_a_short_token_does_not_damage_text():
    assert Redactor(["a", "coal"]).text("a coal drill") == "a coal drill"


@given(st.text("ab'\"\\ é$/", min_size=4, max_size=8))
def test_a_password_is_masked_however_it_is_quoted(middle):
    password = f"start{middle}end"
    printed = [repr(password), repr([password, "'"]), json.dumps(password), json.dumps(repr(password)), quote(password)]
    assert "start" not in Redactor([password]).text(" ".join(printed))


def test_secrets_come_from_commands_variables_and_dotenv_but_are_never_names_in_the_game(tmp_path):
    (tmp_path / ".env").write_text('\ufeffexport DB_PASSWORD="from the file"\r\n')
    env = {"GH_PAT": "from-env", "DRILL_KEY": "BurnerMiningDrill", "SECRET_ITEM": "IronGearWheel"}
    found = secrets_of([Player(name="p", command=("bot", "--api-key", "from-command"), env=env, cwd=tmp_path)])
    assert {"from the file", "from-env", "from-command"} <= {*found}
    assert not {"BurnerMiningDrill", "IronGearWheel"} & {*found}
