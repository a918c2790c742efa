import sys

import pytest

from lab.views.cli.commands import dispatch


@pytest.mark.parametrize("command", ["mcp --task belt_smelting", "match builder --task belt_smelting"])
def test_these_tasks_say_how_to_install_it(command, monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "fsim", None)
    monkeypatch.chdir(tmp_path)
    assert dispatch(command.split()) == 2
    assert "[toolplay]" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_package_without_its_compiled_part_is_refused_before_any_match(monkeypatch, capsys, tmp_path):
    (tmp_path / "fsim").mkdir()
    (tmp_path / "fsim/__init__.py").write_text("import fsim._never_built")
    monkeypatch.delitem(sys.modules, "fsim", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert dispatch(["compare", "idle", "builder", "--task", "belt_smelting"]) == 2
    assert "wheels for Python 3.11 to 3.13" in " ".join(capsys.readouterr().err.split())
    assert not (tmp_path / "runs").exists()
