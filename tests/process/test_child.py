import signal
import subprocess
import sys

import psutil

from lab.process.channel import Channel
from lab.process.child import Child

ECHO = """
import sys
from lab.process.channel import Channel
from lab.process.child import socket_to_parent
channel = Channel(socket_to_parent())
message, body = channel.receive()
channel.send(message | {"stdin": sys.stdin.read()}, body)
sys.exit(len(channel.socket.recv(1)) + 3)
"""
BUSY = """
import time
from lab.process.child import exit_with_parent, socket_to_parent
parent = socket_to_parent()
exit_with_parent(parent)
parent.send(b".")
time.sleep(600)
"""
PARENT = f"""
from lab.process.child import Child
child = Child("-c", {BUSY!r})
child.socket.recv(1)
print(child.process.pid, flush=True)
input()
"""


def test_a_child_talks_on_its_socket_and_ends_when_it_closes():
    child = Child("-c", ECHO)
    channel = Channel(child.socket)
    channel.send({"n": 1}, "half a pair: \ud800")
    assert channel.receive() == ({"n": 1, "stdin": ""}, "half a pair: \ud800")
    channel.close()
    assert child.close() == 3


def test_a_child_that_ignores_the_hang_up_is_killed():
    assert Child("-c", "import time; time.sleep(600)").close(kill_after_seconds=0) == -signal.SIGKILL


def test_a_busy_child_ends_when_its_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    try:
        child.wait(20)
    except psutil.TimeoutExpired:
        assert child.status() == psutil.STATUS_ZOMBIE
