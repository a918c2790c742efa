from tests.views.cli.conftest import _in_a_scratch_folder, lab

__all__ = ["_in_a_scratch_folder", "lab"]
