"""A small Coworld game. Each seat sends a bid, and scores it times one more than its slot, plus the seed.

With the argument `bid` this is its player. Like the league's games, it can linger after writing its results.
"""

import json
import os
import socket
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit


def file(name):
    return Path(unquote(urlsplit(os.environ[f"COGAME_{name}_URI"]).path))


def host():
    config, bids = json.loads(file("CONFIG").read_text()), {}
    print("config:", config, "key:", os.environ.get("GAME_API_KEY"))
    if config.get("trouble") == "config":
        sys.exit(2)
    with socket.create_server((os.environ["COGAME_HOST"], int(os.environ["COGAME_PORT"]))) as server:
        while len(bids) < len(config["tokens"]):
            with server.accept()[0] as connection:
                path = connection.recv(4096).decode().split()[1]
                if query := parse_qs(urlsplit(path).query):
                    slot = int(query["slot"][0])
                    assert query["token"] == [config["tokens"][slot]]
                    bids[slot] = float(query["bid"][0])
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
    if config.get("trouble") == "crash":
        sys.exit("the hammer broke")
    scores = [bids[slot] * (slot + 1) + config.get("luck", 0) for slot in sorted(bids)]
    names = [player["name"] for player in config["players"]]
    if config.get("trouble") != "hang":
        file("RESULTS").write_text(json.dumps({"scores": scores[: config.get("report")], "names": names}))
        if config.get("trouble") == "regret":
            os._exit(1)
        time.sleep(0.2)
        file("SAVE_REPLAY").write_bytes(b"\xff opaque")
    time.sleep(config.get("linger", 0))


def bid():
    """The lab never looks at what passes between a game and its players, so plain HTTP will do."""
    url = urlsplit(os.environ["COWORLD_PLAYER_WS_URL"])
    with socket.create_connection((url.hostname, url.port)) as connection:
        connection.sendall(f"GET {url.path}?{url.query}&bid={os.environ['BID']} HTTP/1.1\r\n\r\n".encode())
        connection.recv(4096)
    sys.exit(os.environ.get("LAST_WORDS", 0))


if __name__ == "__main__":
    bid() if "bid" in sys.argv else host()
