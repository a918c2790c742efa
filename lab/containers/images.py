"""Finding images, and pulling Factorio's."""

from collections.abc import Callable, Iterable, Iterator

from docker.errors import NotFound

from lab.containers.daemon import DOCKER_ERRORS, Details, Docker, DockerProblem, engine, reason

Notify = Callable[[str], None]

REPORT_BYTES = 25_000_000


def image_id(api: Docker, image: str) -> str | None:
    try:
        return str(api.inspect_image(image)["Id"])
    except NotFound:
        return None


def local_image_id(image: str) -> str | None:
    with engine() as api:
        return image_id(api, image)


def pull_if_absent(api: Docker, image: str, platform: str, notify: Notify) -> None:
    try:
        if image_id(api, image):
            return
        notify(f"Pulling {image}. This happens once.")
        for line in _progress(api.pull(image, platform=platform, stream=True, decode=True)):
            notify(f"Pulling {image}: {line}")
    except (*DOCKER_ERRORS, _PullFailed) as error:
        raise DockerProblem(
            f"Docker does not have the image {image}, and could not pull it: {reason(error)}.",
            f"Check the name and your network, then try `docker pull {image}`.",
        ) from None


class _PullFailed(Exception):
    pass


def _progress(events: Iterable[Details]) -> Iterator[str]:
    """A line every so many bytes. The total grows, since Docker learns a layer's size when it starts on it."""
    received: dict[str, int] = {}
    sizes: dict[str, int] = {}
    reported = 0
    for event in events:
        if "error" in event:
            raise _PullFailed(event["error"])
        match event:
            case {"status": "Downloading", "id": layer, "progressDetail": {"current": current, "total": total}}:
                received[layer], sizes[layer] = current, total
            case {"status": "Download complete", "id": layer}:
                received[layer] = sizes.get(layer, 0)
        if (done := sum(received.values())) >= reported + REPORT_BYTES:
            reported = done
            yield f"{done / 1e6:,.0f} of {sum(sizes.values()) / 1e6:,.0f} MB"
    yield "done"
