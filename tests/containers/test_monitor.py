import pytest

from lab.containers import persistent_pool
from lab.containers.daemon import DockerProblem
from lab.containers.monitor import Monitor
from tournament.errors import LabError


def test_without_docker_it_says_why():
    with pytest.raises(DockerProblem, match="Docker is not"):
        Monitor().read()


async def test_a_server_that_a_match_holds_is_listed_and_left_alone(standin, worlds):
    monitor = Monitor()
    async with worlds.seats(standin.world, 1) as (server,):
        [own] = monitor.read()
        assert (own.number, own.address, own.in_use) == (None, str(server), True)
        with pytest.raises(LabError, match="belongs to a run"):
            monitor.remove(own)
    await persistent_pool.up(1, standin.image, lambda _: None)
    async with worlds.seats(standin.world, 1) as (server,):
        monitor.read()
        member = monitor.read()[0]
        assert (member.number, member.in_use) == (1, True)
        assert member.cpu >= 0
        assert server.password not in monitor.log(member)
        with pytest.raises(LabError, match="A match is playing"):
            monitor.restart(member)
