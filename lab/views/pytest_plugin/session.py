"""The one Lab that a pytest process plays all its matches on."""

import pytest

from lab.api import Lab

_LAB = pytest.StashKey[Lab]()


def shared_lab(config: pytest.Config) -> Lab:
    if _LAB not in config.stash:
        config.stash[_LAB] = lab = Lab(world=config.option.lab_world, unconfined=config.option.lab_unconfined)
        config.add_cleanup(lab.close)
    return config.stash[_LAB]
