"""The stand-in image's /opt/factorio/bin/x64/factorio: it takes Factorio's flags and serves the embedded engine."""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from lab.engine.rcon import serve
from lab.seat.fle_engine import FleEngine

SETTINGS = ("server-settings", "map-gen-settings", "map-settings", "server-adminlist")
OTHERS = ("start-server-load-scenario", "port", "rcon-port", "rcon-password", "server-banlist", "server-whitelist")

if __name__ == "__main__":
    print("Program arguments:", *sys.argv, flush=True)  # as Factorio does
    parser = argparse.ArgumentParser()
    for flag in SETTINGS + OTHERS:
        parser.add_argument(f"--{flag}", dest=flag, required=True)
    parser.add_argument("--use-server-whitelist", action="store_true")
    flags = vars(parser.parse_args())

    # The container's user must be able to read what is mounted.
    Path("/opt/factorio/scenarios", flags["start-server-load-scenario"], "blueprint.zip").read_bytes()
    for flag in SETTINGS:
        json.loads(Path(flags[flag]).read_text())

    port, password = int(flags["rcon-port"]), flags["rcon-password"]
    asyncio.run(serve(FleEngine(), "0.0.0.0", port, password, lambda _: print("Starting RCON interface", flush=True)))
