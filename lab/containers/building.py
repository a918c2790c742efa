"""Building a policy's image for the league's machines."""

import io
import re
import tarfile
from collections.abc import Mapping

from lab.containers.daemon import DockerProblem, engine
from lab.containers.images import Notify, pull_if_absent

PLATFORM = "linux/amd64"

_BOOKKEEPING = re.compile(r" --->|Removing intermediate|Successfully (built|tagged) [^ ]+$")


def build_image(context: Mapping[str, bytes], base: str, tag: str, notify: Notify) -> int:
    """Returns the image's size in bytes. `notify` hears what Docker says as it builds."""
    with engine() as api:
        pull_if_absent(api, base, PLATFORM, notify)
        options = {"tag": tag, "platform": PLATFORM, "rm": True, "forcerm": True, "decode": True}
        for event in api.build(fileobj=_archive(context), custom_context=True, **options):
            if "error" in event:
                raise DockerProblem(
                    f"The image could not be built: {event['error'].rstrip('. ')}.",
                    f"The base image must be for {PLATFORM}, with Python 3.11 or later as python3, and pip must "
                    "find the policy's packages. Choose another with --base.",
                )
            for line in event.get("stream", "").splitlines():
                if line.strip() and not _BOOKKEEPING.match(line):
                    notify(line)
        image = api.inspect_image(tag)
    if (built_for := f"{image['Os']}/{image['Architecture']}") != PLATFORM:
        raise DockerProblem(
            f"{tag} was built for {built_for}, and the league needs {PLATFORM}.",
            f"Run `docker pull --platform {PLATFORM} {base}`, and pack again.",
        )
    return int(image["Size"])


def _archive(files: Mapping[str, bytes]) -> io.BytesIO:
    """With no dates or owners, so that the same files give the same image."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    buffer.seek(0)
    return buffer
