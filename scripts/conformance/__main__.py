"""Usage: python -m scripts.conformance [PYTEST ARGUMENTS]

Fails if a test fails that `expected_failures.toml` does not list, or if one that it lists passes.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

FLE = "factorio-learning-environment"
VERSION = "0.3.0"
SUITES = "actions", "connect", "entities", "functional", "status"
ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache" / f"fle-{VERSION}"


def download_tests() -> None:
    """They come only with FLE's source distribution."""
    CACHE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", FLE]
        subprocess.run([*pip, "--dest", scratch, f"{FLE}=={VERSION}"], check=True)
        (archive,) = Path(scratch).glob("*.tar.gz")
        with tarfile.open(archive) as source:
            tests = [member for member in source if Path(member.name).parts[1:2] == ("tests",)]
            source.extractall(scratch, tests, filter="data")
        Path(scratch, archive.name.removesuffix(".tar.gz")).rename(CACHE)


def main(arguments: list[str]) -> int:
    if not CACHE.exists():
        download_tests()
    pytest = [sys.executable, "-m", "pytest", "-p", "scripts.conformance.plugin", "-p", "no:cacheprovider"]
    options = ["-c", os.devnull, "--rootdir", ".", "--quiet", "--tb=short", "--show-capture=no", "-W", "ignore"]
    chosen = [] if any(argument.startswith("tests/") for argument in arguments) else [f"tests/{s}" for s in SUITES]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": "0", "PYTHON_DOTENV_DISABLED": "1"}
    return subprocess.run([*pytest, *options, *chosen, *arguments], cwd=CACHE, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
