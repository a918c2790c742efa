"""Gives a wheel, or an editable install, the compiled simulation. Where that cannot be built, it goes without."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = runpy.run_path(str(Path(__file__).with_name("build.py")))
        try:
            folder = build["install_build"]()
        except build["BuildFailed"] as failure:
            self.app.display_warning(str(failure))
            return
        if version != "editable":
            build_data["force_include"][str(folder)] = folder.relative_to(self.root).as_posix()
            build_data.update(pure_python=False, infer_tag=True)
