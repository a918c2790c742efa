import subprocess
import sys

import pytest

from lab.views.cli.commands import dispatch


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lab(capsys):
    """Runs a command in this process, which is quicker, and gives its exit code, stdout and stderr."""

    def run(*arguments):
        code = dispatch([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def start_lab():
    """Starts `python -m lab` as a shell would, in a process group of its own."""
    processes = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", "lab", *arguments]
        processes.append(subprocess.Popen(command, start_new_session=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()
