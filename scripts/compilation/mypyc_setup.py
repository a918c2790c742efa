"""Usage: python mypyc_setup.py C_FLAGS FILE...

Compiles those files, which lie under the working folder, into its `out` folder.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mypyc.build import mypycify
from setuptools import setup
from setuptools.command.build_ext import build_ext

# Their types are left out, since pip may be installing them meanwhile, and the build must be the same either way.
_SETTINGS = """
[mypy]
[mypy-fle.*,pydantic.*,slpp.*]
ignore_missing_imports = true
follow_imports = skip
"""


class ParallelBuild(build_ext):  # type: ignore[misc]
    """Setuptools builds several extensions at once, but the files of each in turn, and nearly all ours are in one."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile

        def compile_at_once(sources: list[str], **options: Any) -> list[str]:
            jobs = [pool.submit(compile_in_turn, [source], **options) for source in sources]
            return [built for job in jobs for built in job.result()]

        self.compiler.compile = compile_at_once
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            super().build_extensions()


if __name__ == "__main__":
    flags, *files = sys.argv[1:]
    Path("mypy.ini").write_text(_SETTINGS)
    extensions = mypycify(files, multi_file=True, include_runtime_files=False, group_name="lab")
    for extension in extensions:
        # A newer compiler's new warning must not cost the user the build.
        extension.extra_compile_args = [*extension.extra_compile_args, *flags.split(), "-Wno-error"]
    setup(
        name="engine",
        packages=[],
        ext_modules=extensions,
        cmdclass={"build_ext": ParallelBuild},
        script_args=["--quiet", "build_ext", "--build-lib", "out", "--parallel", str(os.cpu_count() or 1)],
    )
