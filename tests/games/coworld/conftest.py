import shutil
from pathlib import Path

import pytest
import tomli_w

from lab.api import Lab


@pytest.fixture(scope="package")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def configure(tmp_path):
    shutil.copy(Path(__file__).with_name("auction.py"), tmp_path)

    def configure(players, **keys):
        (tmp_path / "config.toml").write_text(tomli_w.dumps({**keys, "players": players}))
        return tmp_path / "config.toml"

    return configure
