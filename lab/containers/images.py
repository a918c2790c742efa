"""Finding images, and pulling Factorio's."""

from collections.abc import Iterable, Iterator

from docker.errors import NotFound

from lab.containers.daemon import DOCKER_ERRORS, Details, Docker, DockerProblem, docker_client, reason
from lab.containers.waiting import Notify

REPORT_BYTES = 25_000_000


def local_image_id(image: str) -> str | None:
    with docker_client() as api:
        return str(details["Id"]) if (details := _inspect(api, image)) else None


def local_image_label(image: str, label: str) -> str | None:
    with docker_client() as api:
        labels = (_inspect(api, image) or {}).get("Config", {}).get("Labels") or {}
    return str(labels[label]) if label in labels else None


def local_platform(api: Docker, image: str) -> str | None:
    """None if Docker does not have the image."""
    return platform_of_image(details) if (details := _inspect(api, image)) else None


def platform_of_image(details: Details) -> str:
    return f"{details['Os']}/{details['Architecture']}"


def pull_if_absent(api: Docker, image: str, platform: str, notify: Notify) -> None:
    """A local image for another platform counts as absent."""
    have = f"does not have the image {image}"
    try:
        if (local := local_platform(api, image)) == platform:
            return
        if local:
            have = f"has the image {image} for {local} and not for {platform}"
        notify(f"Pulling {image}. This happens once.")
        for line in _progress(api.pull(image, platform=platform, stream=True, decode=True)):
            notify(f"Pulling {image}: {line}")
        if (pulled := local_platform(api, image)) != platform:
            raise _PullFailed(f"the registry has it only for {pulled}")
    except (*DOCKER_ERRORS, _PullFailed) as error:
        raise DockerProblem(
            f"Docker {have}, and could not pull it: {reason(error)}.",
            f"Check the name and your network, then try `docker pull --platform {platform} {image}`.",
        ) from None


def _inspect(api: Docker, image: str) -> Details | None:
    try:
        return dict(api.inspect_image(image))
    except NotFound:
        return None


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
