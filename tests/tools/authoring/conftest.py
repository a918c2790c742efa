import json
import pkgutil
from contextlib import suppress
from inspect import getsource

import pytest
from docker.errors import APIError, NotFound

from lab.containers.building import build_image
from tests.views.cli.conftest import _in_a_scratch_folder, lab

__all__ = ["_in_a_scratch_folder", "lab"]

LABEL = "lab-test-base"


@pytest.fixture
def base(standin):
    """The stand-in as a Python image: it has `python3` and aiohttp, but no pip, and the lab is not on its path."""
    from tests.containers.standin import PYTHON, ROOT

    variables = dict(pair.split("=", 1) for pair in standin.api.inspect_image(standin.image)["Config"]["Env"])
    path = ":".join(entry for entry in variables["PYTHONPATH"].split(":") if entry != str(ROOT))
    link = json.dumps([PYTHON, "-c", f"import os; os.mkdir('/base'); os.symlink({PYTHON!r}, '/base/python3')"])
    tag = f"{standin.image}-python"
    dockerfile = f"FROM {standin.image}\nLABEL {LABEL}={tag}\nRUN {link}\nENV PATH=/base PYTHONPATH={path}:/base\n"
    # The launcher needs one module of Python's that the stand-in was not given.
    context = {"Dockerfile": f"{dockerfile}COPY pkgutil.py /base/".encode(), "pkgutil.py": getsource(pkgutil).encode()}
    build_image(context, tag, lambda line: None)
    yield tag
    for leftover in standin.api.images(filters={"label": f"{LABEL}={tag}"}, quiet=True):
        with suppress(APIError):  # one that others are built on goes with the last of them
            standin.api.remove_image(leftover, force=True)
    with suppress(NotFound):
        standin.api.remove_image(tag)
