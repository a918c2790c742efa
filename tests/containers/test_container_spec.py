"""Our container against what FLE's own generator would start."""

import filecmp
from pathlib import Path

import pytest
from fle.cluster.run_envs import ComposeGenerator

from lab.containers.container_spec import ContainerSpec, platform_of
from lab.containers.names import FLE_IMAGE


def fle_service(folder, arch="x86_64", password="factorio"):
    generator = ComposeGenerator(state_dir=folder, work_dir=folder)
    generator.arch, generator.rcon_password = arch, password
    return generator.services_dict(1)["factorio_0"]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64", "arm64"])
def test_the_command_is_fles_on_each_processor(tmp_path, arch):
    theirs = fle_service(tmp_path, arch)
    ours = ContainerSpec(FLE_IMAGE, platform_of({"Architecture": arch}), "owner", "factorio")
    assert (ours.image, ours.platform, ours.command) == (theirs["image"], theirs["platform"], theirs["command"].split())


async def test_the_container_is_fles_but_closed_off(standin, worlds, tmp_path):
    async with worlds.seats(standin.world, 1) as (server,):
        ours = standin.api.inspect_container(standin.servers()[0])
    theirs = fle_service(tmp_path, standin.api.info()["Architecture"], server.password)

    assert [ours["Path"], *ours["Args"]] == theirs["command"].split()
    assert ours["Config"]["User"] == theirs["user"]
    assert theirs["deploy"]["resources"]["limits"] == {"cpus": "1", "memory": "1024m"}
    assert (ours["HostConfig"]["NanoCpus"], ours["HostConfig"]["Memory"]) == (10**9, 2**30)

    mounts = {mount["Destination"]: mount for mount in ours["Mounts"] if mount["Type"] == "bind"}
    wanted = {volume["target"]: Path(volume["source"]) for volume in theirs["volumes"]}
    del wanted["/opt/factorio/script-output"]  # for screenshots, which no agent tool takes
    assert mounts.keys() == wanted.keys()
    for target, source in wanted.items():
        files = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
        assert filecmp.cmpfiles(source, mounts[target]["Source"], files, shallow=False)[0] == files != []
        assert Path(mounts[target]["Source"]) != source and not mounts[target]["RW"]

    assert ours["NetworkSettings"]["Ports"] == {"27015/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(server.port)}]}
    assert len(server.password) == 32 and ours["HostConfig"]["RestartPolicy"]["Name"] in ("", "no")
