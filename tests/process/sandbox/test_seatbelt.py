"""The text of the macOS profile. What it does there is tested with the other guards, on a Mac."""

import re
import site

from lab.process.sandbox import seatbelt
from lab.process.sandbox.readable import readable_paths


def test_it_allows_no_network_no_writing_and_no_service(tmp_path):
    text = seatbelt.profile([tmp_path])
    allowed = {word for words in re.findall(r"\(allow ([^()]+)", text) for word in words.split()}
    reading = {"file-read*", "file-read-metadata", "file-map-executable", "sysctl-read", "system-info"}
    assert "(deny default)" in text
    assert allowed == reading | {"signal", "process-info*"}


def test_a_path_stays_one_string(tmp_path):
    folder = tmp_path / 'é "a" \\b'
    folder.mkdir()
    assert f'(subpath "{tmp_path}/é \\"a\\" \\\\b")' in seatbelt.profile([folder])


def test_packages_behind_a_link_are_readable_in_both_spellings_and_a_key_in_neither(tmp_path, monkeypatch):
    real, link = tmp_path.resolve() / "real", tmp_path.resolve() / "link"
    (real / "package").mkdir(parents=True)
    (real / ".env").touch()
    link.symlink_to(real)
    monkeypatch.chdir(real)
    monkeypatch.setattr(site, "getusersitepackages", lambda: str(link))
    assert [path for path in readable_paths() if path.is_relative_to(real.parent)] == [
        link / "package",
        real / "package",
    ]
