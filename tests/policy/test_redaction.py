from hypothesis import given, settings
from hypothesis import strategies as st

from lab.policy import log
from lab.policy.redaction import Redactor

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
