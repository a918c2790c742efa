"""`lab engine`, in a process of its own, with real clients."""

import re
import socket
import subprocess
import sys

import pytest
from factorio_rcon import InvalidPassword, RCONClient

STOCK_FLE = """
import sys
from fle.env import FactorioInstance

inventory = {"burner-mining-drill": 1, "stone-furnace": 1, "coal": 9}
instance = FactorioInstance(tcp_port=int(sys.argv[1]), inventory=inventory)
instance.set_speed(50)
_, _, output = instance.eval('''
ore = nearest(Resource.IronOre)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
insert_item(Prototype.Coal, drill, 4)
insert_item(Prototype.Coal, furnace, 4)
sleep(30)
print("plates", extract_item(Prototype.IronPlate, furnace, 5))
''')
assert not any(name.startswith("lab") for name in sys.modules)
print(output)
"""


@pytest.fixture(scope="module")
def port():
    command = [sys.executable, "-m", "lab", "engine", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
        server.terminate()


def test_stock_fle_plays(port, tmp_path):
    played = subprocess.run([sys.executable, "-c", STOCK_FLE, str(port)], capture_output=True, text=True, cwd=tmp_path)
    assert played.stdout.splitlines()[-1] == "9: ('plates', 5)", played.stderr


def test_clients_share_one_world_whose_clock_runs(port):
    one, other = RCONClient("127.0.0.1", port, "factorio"), RCONClient("127.0.0.1", port, "factorio")
    assert one.send_command("/sc global.started = game.tick") is None
    assert other.send_command("/sc rcon.print(string.rep('x', 300000))") == "x" * 300_000
    while other.send_command("/sc rcon.print(game.tick > global.started + 5)") != "true":
        pass


def test_a_wrong_password_is_refused(port):
    with pytest.raises(InvalidPassword):
        RCONClient("127.0.0.1", port, "guess")


def test_what_is_not_rcon_is_hung_up_on(port):
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"GET ")
        assert client.recv(100) == b""
    assert RCONClient("127.0.0.1", port, "factorio").send_command("/sc rcon.print(1)") == "1"
