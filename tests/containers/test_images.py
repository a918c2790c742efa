"""Pulling, from a registry that the test serves on loopback."""

import asyncio
import hashlib
import io
import json
import random
import tarfile

import pytest
from aiohttp import web

from lab.containers import images
from lab.containers.daemon import DockerProblem
from lab.games.factorio.server import listening
from tournament.errors import LabError

MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"


def digest(blob):
    return f"sha256:{hashlib.sha256(blob).hexdigest()}"


def described(kind, blob):
    return {"mediaType": f"application/vnd.docker.{kind}", "size": len(blob), "digest": digest(blob)}


@pytest.fixture
async def registry(standin):
    """Has one image, `present:1`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("noise")
        entry.size = 2_000_000
        archive.addfile(entry, io.BytesIO(random.Random(0).randbytes(entry.size)))
    layer, architecture = buffer.getvalue(), standin.api.version()["Arch"]
    rootfs = {"type": "layers", "diff_ids": [digest(layer)]}
    config = json.dumps({"architecture": architecture, "os": "linux", "rootfs": rootfs}).encode()
    parts = {
        "config": described("container.image.v1+json", config),
        "layers": [described("image.rootfs.diff.tar.gzip", layer)],
    }
    manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, **parts}).encode()
    served = {"": b"{}", **{f"present/blobs/{digest(blob)}": blob for blob in (config, layer)}}
    served |= {f"present/manifests/{name}": manifest for name in ("1", digest(manifest))}

    async def get(request):
        if (body := served.get(request.match_info["path"])) is None:
            return web.json_response({"errors": [{"code": "MANIFEST_UNKNOWN", "message": "unknown"}]}, status=404)
        return web.Response(body=body, content_type=MANIFEST, headers={"Docker-Content-Digest": digest(body)})

    async with listening([web.get("/v2/{path:.*}", get)], "127.0.0.1", 0) as port:
        yield f"127.0.0.1:{port}"


async def test_an_absent_image_is_pulled_with_progress(standin, worlds, registry, monkeypatch):
    notes = []
    monkeypatch.setattr(images, "REPORT_BYTES", 1)
    image = f"{registry}/present:1"
    with pytest.raises(LabError, match="Check that the image holds Factorio"):  # it holds only noise
        await worlds.prepare(f"docker:{image}", 1, notes.append)
    standin.api.remove_image(image, force=True)
    assert notes[0] == f"Pulling {image}. This happens once."
    assert notes[-2:] == [f"Pulling {image}: 2 of 2 MB", f"Pulling {image}: done"]


async def test_an_image_that_cannot_be_pulled_is_exit_2(worlds, registry):
    with pytest.raises(DockerProblem, match=r"does not have the image .* try `docker pull") as raised:
        await worlds.prepare(f"docker:{registry}/absent:1", 1)
    assert raised.value.exit_code == 2


def load_empty_image(api, name, architecture):
    config = {"architecture": architecture, "os": "linux", "rootfs": {"type": "layers", "diff_ids": []}}
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": []}]
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for file, document in (("config.json", config), ("manifest.json", manifest)):
            entry, content = tarfile.TarInfo(file), json.dumps(document).encode()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    list(api.load_image(buffer.getvalue()))


async def test_a_local_image_for_another_platform_is_pulled_again_or_named(standin, registry):
    ours, foreign = f"linux/{standin.api.version()['Arch']}", "linux/s390x"

    async def pull(name, platform):
        await asyncio.to_thread(images.pull_if_absent, standin.api, f"{registry}/{name}:1", platform, print)

    for name in ("present", "absent"):
        load_empty_image(standin.api, f"{registry}/{name}:1", "s390x")
    with pytest.raises(DockerProblem, match=f"for {foreign} and not for {ours}"):
        await pull("absent", ours)
    await pull("present", ours)
    assert images.local_platform(standin.api, f"{registry}/present:1") == ours
    with pytest.raises(DockerProblem, match=f"for {ours} and not for {foreign}"):
        await pull("present", foreign)
    for name in ("present", "absent"):
        standin.api.remove_image(f"{registry}/{name}:1", force=True)
