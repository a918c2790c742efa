"""A Factorio container's settings: FLE's command and files, with RCON published on loopback only."""

import shutil
import tempfile
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path

from docker.types import LogConfig, Mount

from lab.containers.daemon import Details, Docker
from lab.containers.names import LOOPBACK, OWNER_LABEL
from lab.containers.state import state_folder

RCON_PORT = 27015
MEMORY_BYTES = 2**30

_HOME = "/opt/factorio"
_MOUNTED = ("scenarios", "config")
_SETTINGS = (
    "server-settings",
    "map-gen-settings",
    "map-settings",
    "server-adminlist",
    "server-banlist",
    "server-whitelist",
)


def platform_of(info: Details) -> str:
    """By the engine's processor, since Python may itself run under emulation."""
    return "linux/arm64" if info["Architecture"] in ("arm64", "aarch64") else "linux/amd64"


@dataclass(frozen=True)
class ContainerSpec:
    image: str
    platform: str
    owner: str
    password: str = field(repr=False)

    @property
    def command(self) -> list[str]:
        return [
            *(["/bin/box64"] if self.platform == "linux/arm64" else []),  # Factorio 1.1 has no ARM build
            f"{_HOME}/bin/x64/factorio",
            *("--start-server-load-scenario", "default_lab_scenario"),
            *("--port", "34197", "--rcon-port", str(RCON_PORT), "--rcon-password", self.password),
            *(word for name in _SETTINGS for word in (f"--{name}", f"{_HOME}/config/{name}.json")),
            "--use-server-whitelist",
        ]

    def create(self, api: Docker, name: str) -> None:
        files = _readable_copy()
        host_config = api.create_host_config(
            mounts=[Mount(f"{_HOME}/{part}", str(files / part), type="bind", read_only=True) for part in _MOUNTED],
            port_bindings={RCON_PORT: (LOOPBACK,)},  # Docker picks a free port at each start
            nano_cpus=10**9,
            mem_limit=MEMORY_BYTES,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            log_config=LogConfig(type="json-file", config={"max-size": "8m"}),
        )
        api.create_container(
            self.image,
            self.command,
            name=name,
            entrypoint=[""],  # an empty list would keep the image's own
            user="factorio",
            platform=self.platform,
            ports=[RCON_PORT],
            labels={OWNER_LABEL: self.owner},
            host_config=host_config,
        )


def _readable_copy() -> Path:
    """FLE's scenarios and settings, readable by the container's user whatever the umask of the install."""
    fle = distribution("factorio-learning-environment")
    copy = state_folder() / f"fle-{fle.version}"
    if copy.is_dir():
        return copy
    with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
        unfinished = Path(scratch, "files")
        for part in _MOUNTED:
            shutil.copytree(str(fle.locate_file(f"fle/cluster/{part}")), unfinished / part)
        for path in unfinished.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)
        try:
            unfinished.rename(copy)
        except OSError:
            if not copy.is_dir():  # else another thread or process was first
                raise
    return copy
