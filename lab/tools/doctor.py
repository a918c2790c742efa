"""Checks of this machine, each with its fix. They change nothing and pull nothing."""

import asyncio
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from lab.compiled import is_compiled
from lab.containers.container_spec import platform_of
from lab.containers.daemon import DockerProblem, docker_client
from lab.containers.factorio import capacity
from lab.containers.images import local_platform
from lab.games.factorio.worlds import SERVERS_VARIABLE, Worlds, world_in
from lab.policy.llm_credentials import providers
from lab.seat import confinement_problem
from lab.seat.league_python import LEAGUE_PYTHON_NAME, RUNS_LATER_PYTHON
from tournament.errors import LabError

FLE_VERSION = "0.3.0"
TOO_LITTLE_DISK, LITTLE_DISK = 100e6, 2e9
_STEP_SECONDS = 120


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # something optional will not work
    FAIL = "FAIL"  # a plain `lab run` will not work


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    subject: str
    detail: str
    fix: str = ""


def examine(image: str) -> Iterator[Finding]:
    yield _python()
    yield _simulation()
    yield (confinement := _confinement())
    yield _step(confined=confinement.verdict is Verdict.OK)
    yield from _docker(image)
    yield from _running_servers()
    yield _model()
    yield _disk(Path.cwd())


def _python() -> Finding:
    try:
        fle = version("factorio-learning-environment")
    except PackageNotFoundError:
        fle = "missing"
    detail = f"{platform.python_version()}, FLE {fle}"
    if fle != FLE_VERSION:
        fix = f"The league runs FLE {FLE_VERSION}: `pip install factorio-learning-environment=={FLE_VERSION}`."
        return Finding(Verdict.FAIL, "Python", detail, fix)
    if RUNS_LATER_PYTHON:
        detail += f". The league runs programs on {LEAGUE_PYTHON_NAME}, and a step that needs more gets a warning."
    return Finding(Verdict.OK, "Python", detail)


def _simulation() -> Finding:
    if is_compiled():
        return Finding(Verdict.OK, "Simulation", "Compiled.")
    fix = (
        "With a C compiler and Python's headers at hand, run `python -m scripts.compilation` in a checkout, "
        "or install the lab again with `pip install --force-reinstall --no-cache-dir --no-deps`."
    )
    return Finding(Verdict.NOTE, "Simulation", "Interpreted: the same results, but large factories are slower.", fix)


def _confinement() -> Finding:
    if problem := confinement_problem():
        return Finding(Verdict.FAIL, "Confinement", "Not available.", problem)
    return Finding(Verdict.OK, "Confinement", "Programs cannot reach files, the network or other processes.")


def _step(confined: bool) -> Finding:
    """Played by the command itself, so that nothing which a match needs is left out."""
    command = [sys.executable, "-P", "-m", "lab", "match", "burner", "--steps=1", "--world=embedded", "--fresh"]
    command += [] if confined else ["--unconfined"]
    fix = "Install the lab again in a new virtual environment, with `pip install --constraint constraints.txt`."
    try:
        with tempfile.TemporaryDirectory(prefix="lab-doctor-") as folder:
            played = subprocess.run(
                [*command, "--out=match"], cwd=folder, capture_output=True, text=True, timeout=_STEP_SECONDS
            )
            if played.returncode == 0 and json.loads(Path(folder, "match/results.json").read_bytes())["scores"][0]:
                return Finding(Verdict.OK, "Match", "The burner baseline played a step, and scored.")
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding(Verdict.FAIL, "Match", f"A step could not be played: {error}", fix)
    return Finding(Verdict.FAIL, "Match", f"A step could not be played:\n{played.stderr.strip()}", fix)


def _docker(image: str) -> list[Finding]:
    try:
        with docker_client() as api:
            info = api.info()
            present = local_platform(api, image) == platform_of(info)
    except DockerProblem as trouble:
        return [
            Finding(Verdict.NOTE, "Docker", trouble.problem, trouble.fix),
            Finding(Verdict.NOTE, "Image", "Not checked. Only `--world docker` and image policies need Docker."),
        ]
    detail = f"{info['ServerVersion']} on {info['Architecture']}. Factorio servers at once: {capacity(info)}"
    fix = f"The first run on it pulls it, as does `docker pull {image}`."
    return [
        Finding(Verdict.OK, "Docker", detail),
        Finding(Verdict.OK, "Image", image) if present else Finding(Verdict.NOTE, "Image", f"{image} is absent.", fix),
    ]


def _running_servers() -> Iterator[Finding]:
    try:
        if world := world_in(os.environ):
            asyncio.run(Worlds().prepare(world, seats=1))
            yield Finding(Verdict.OK, "Servers", f"{world} answer, and are the default world.")
    except LabError as error:
        yield Finding(Verdict.FAIL, "Servers", str(error), f"Unset {SERVERS_VARIABLE} to play on the embedded engine.")


def _model() -> Finding:
    try:
        if settings := providers.read_settings(os.environ):
            providers.check_client(settings)
            return Finding(Verdict.OK, "Model", f"A prompt policy asks {settings.label} by default. No key was tried.")
    except providers.SettingsError as error:
        return Finding(Verdict.NOTE, "Model", f"A prompt policy cannot start: {error}")
    return Finding(Verdict.NOTE, "Model", "A prompt policy has none to ask.", providers.missing_credentials(os.environ))


def _disk(folder: Path) -> Finding:
    free = shutil.disk_usage(folder).free
    detail, elsewhere = f"{free / 1e9:,.1f} GB free in {folder}", "or put runs elsewhere with --out."
    if not os.access(folder, os.W_OK):
        return Finding(Verdict.FAIL, "Disk", f"You cannot write in {folder}", f"Change folder, {elsewhere}")
    if free < LITTLE_DISK:
        verdict = Verdict.FAIL if free < TOO_LITTLE_DISK else Verdict.NOTE
        return Finding(verdict, "Disk", detail, f"Free some space, {elsewhere}")
    return Finding(Verdict.OK, "Disk", detail)
