"""Puts a build of the present source where `lab.compiled` looks for it."""

import fcntl
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace

from platformdirs import user_cache_path

# Not imported, since the checkout is not on the path when pip builds.
compiled = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "lab/compiled.py")))

_BUILDS_KEPT = 4  # in the cache, so that going back to another branch needs no build


class BuildFailed(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(f"The simulation stays interpreted, which is slower and gives the same results: {reason}")


def _missing_tool() -> str | None:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    if not shutil.which(compiler):
        return f"there is no C compiler ({compiler})"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "this Python has no C headers (on Debian and Ubuntu they are in python3-dev)"
    return None


def install_build() -> Path:
    """Takes the build from the user's cache, which all checkouts share, after compiling it if it is not there."""
    sources = compiled.read_sources()
    installed: Path = compiled.BUILDS / compiled.build_name(sources)
    if installed.is_dir():
        return installed
    if reason := "LAB_COMPILE is 0" if os.environ.get("LAB_COMPILE") == "0" else _missing_tool():
        raise BuildFailed(f"{reason}.")
    try:
        _install_from_cache(sources, installed)
    except OSError as error:
        raise BuildFailed(str(error)) from None
    return installed


def _install_from_cache(sources: dict[str, bytes], installed: Path) -> None:
    name = installed.name
    cache = Path(os.environ.get("LAB_CACHE_DIR") or user_cache_path("cogame-factorio-lab")).absolute() / "compiled"
    cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache.mkdir(mode=0o700, exist_ok=True)
    with (cache / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second checkout waits for the first one's build
        if not (cache / name).is_dir():
            print("Compiling the simulation. This takes up to a minute; LAB_COMPILE=0 skips it.", file=sys.stderr)
            _compile(sources, cache / name)
        (cache / name).touch()
        if not installed.is_dir():
            _copy_whole(cache / name, installed)
        _keep_newest(cache, _BUILDS_KEPT)
        _keep_newest(compiled.BUILDS, 2)  # a lab that is still running may yet import from the one before


def _compile(sources: dict[str, bytes], destination: Path) -> None:
    """Works on a copy, so that an edit made meanwhile cannot get into a build named after the older source."""
    with tempfile.TemporaryDirectory() as scratch:
        packages = {f"{folder}/__init__.py": b"" for name in sources for folder in Path(name).parents}
        for name, source in (packages | sources).items():
            file = Path(scratch, "lab", name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source)
        files = [f"lab/{name}" for name in sources if name not in compiled.IMPORTED]
        command = [sys.executable, str(Path(__file__).with_name("mypyc_setup.py")), " ".join(compiled.C_FLAGS), *files]
        result = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if result.returncode:
            raise BuildFailed(f"the build failed.\n{result.stdout.strip()}")
        _copy_whole(Path(scratch, "out"), destination)


def _copy_whole(source: Path, destination: Path) -> None:
    """The folder appears complete or not at all."""
    partial = destination.with_name(f".{destination.name}")
    shutil.copytree(source, partial, dirs_exist_ok=True)
    partial.rename(destination)


def _keep_newest(parent: Path, count: int) -> None:
    builds = sorted((path for path in parent.iterdir() if path.is_dir()), key=lambda path: -path.stat().st_mtime)
    for build in builds[count:]:
        shutil.rmtree(build)
