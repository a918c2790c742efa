"""An image made without a registry, from just the files of this machine's Python that it needs.

It stands in for Factorio's image, and its entrypoint is the idle baseline, so it is a policy's image too.
"""

import io
import json
import subprocess
import sys
import tarfile
from os.path import normpath
from pathlib import Path

import docker

import lab
from lab.containers.daemon import remove

ROOT = Path(lab.__file__).parent.parent
PYTHON = str(Path(sys.executable).resolve())
FACTORIO = "/opt/factorio/bin/x64/factorio"

_SURVEY = """
import argparse, concurrent.futures.thread, encodings.idna, json, os, runpy, sys
import lab.engine.rcon, lab.seat.fle_engine, players.idle_player
lab.seat.fle_engine.FleEngine()
files = [getattr(module, key, None) for module in list(sys.modules.values()) for key in ("__file__", "__cached__")]
print(json.dumps([[file for file in files if file and os.path.isfile(file)], [path for path in sys.path if path]]))
"""


class Standin:
    def __init__(self, address, image):
        self.address, self.image, self.world = address, image, f"docker:{image}"
        self.api = docker.APIClient(address)

    def __enter__(self):
        files, path = json.loads(subprocess.check_output([sys.executable, "-c", _SURVEY], cwd=ROOT))
        repository, tag = self.image.split(":")
        changes = [
            f"ENV PYTHONPATH={':'.join([str(ROOT), *path])}",
            f"ENV PYTHONHOME={sys.base_prefix} LD_LIBRARY_PATH={sys.base_prefix}/lib",
            f"ENTRYPOINT {json.dumps([PYTHON, '-m', 'players.idle_player'])}",
            "VOLUME /factorio",  # as the real image has
        ]
        self.api.import_image_from_data(archive_of(files), repository, tag, changes=changes)
        return self

    def __exit__(self, *_):
        self.api.remove_image(self.image, force=True)
        self.api.close()

    def containers(self):
        return self.api.containers(all=True, filters={"ancestor": self.image})

    def servers(self):
        return [container for container in self.containers() if FACTORIO in container["Command"]]

    def remove_containers(self):
        for container in self.containers():
            remove(self.api, container["Id"])


def archive_of(modules):
    """A root file system with these files, Python, the libraries that they link, and the stand-in for Factorio."""
    binaries = [PYTHON, *(module for module in modules if module.endswith(".so"))]
    linked = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    libraries = [normpath(word) for word in linked.split() if word.startswith("/") and not word.endswith(":")]
    data = [str(path) for path in (ROOT / "lab/engine").rglob("*") if path.suffix in (".py", ".lua", ".json")]
    made = {
        FACTORIO: f"#!{PYTHON}\n" + Path(__file__).with_name("standin_factorio.py").read_text(),
        "/etc/passwd": "root:x:0:0::/:\nfactorio:x:845:845::/factorio:\n",
        "/etc/group": "root:x:0:\nfactorio:x:845:\n",
    }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        files = {PYTHON, *modules, *libraries, *data}
        for folder in sorted({parent for name in [*files, *made] for parent in Path(name).parents}):
            archive.addfile(_entry(folder, type=tarfile.DIRTYPE))
        for name in files:
            content = Path(name).read_bytes()
            archive.addfile(_entry(name, size=len(content), mtime=int(Path(name).stat().st_mtime)), io.BytesIO(content))
        for name, text in made.items():
            archive.addfile(_entry(name, size=len(text)), io.BytesIO(text.encode()))
    return buffer.getvalue()


def _entry(name, **fields):
    entry = tarfile.TarInfo(f".{name}")
    for key, value in {"mode": 0o755, **fields}.items():
        setattr(entry, key, value)
    return entry
