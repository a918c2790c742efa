"""What a confined process may read: Python, its packages, and the shared libraries that they load."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo"),
    *("/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar"),  # macOS
)


def readable_paths() -> list[Path]:
    """Folders and files. Not the import path, which may hold a project's folder or the lab's own checkout."""
    places = [
        *_SYSTEM,
        sysconfig.get_path("stdlib"),
        f"{sys.base_prefix}/lib",
        *site.getsitepackages(),
        site.getusersitepackages(),
        *_package_folders("fle"),
        *_package_folders("numpy"),
    ]
    secrets, readable = _env_files(), set()
    for place in filter(Path.exists, map(Path, places)):
        root = place.resolve()
        for path in all_but(root, secrets):
            # Both spellings of a path that leads through a link: Seatbelt matches by name.
            readable |= {path, place / path.relative_to(root)}
    return sorted(readable)


def all_but(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Paths that cover all of `path` but the secrets, since a sandbox can only grant."""
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path
    elif path not in secrets:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from all_but(child, secrets)


def _env_files() -> set[Path]:
    """Those where dotenv would look. They lie inside a readable folder if the lab is installed in one."""
    starts = (Path(), Path(__file__).parent, *map(Path, _package_folders("fle")))
    folders = {folder for start in map(Path.resolve, starts) for folder in (start, *start.parents)}
    return {file.resolve() for folder in folders for file in folder.glob(".env*") if file.is_file()}


def _package_folders(name: str) -> list[str]:
    """Found without importing the package, which for FLE takes a second."""
    spec = find_spec(name)
    return list(spec.submodule_search_locations or ()) if spec else []
