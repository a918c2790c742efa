"""Starts a policy's container, relays its output and exits as it does, so that it looks like a local policy."""

import sys

from docker.errors import APIError

from lab.containers.daemon import DockerProblem, docker_client, reason

DOCKER_FAILED, CANNOT_START = 125, 127  # the exit codes of `docker run`


def follow(name: str) -> int:
    with docker_client() as api:
        output = api.attach(name, stream=True)  # before the start, so that nothing is missed
        try:
            api.start(name)
        except APIError as error:
            print(f"cannot start the image: {reason(error)}", file=sys.stderr)
            return CANNOT_START
        for chunk in output:
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
        code = int(api.wait(name)["StatusCode"])
        if api.inspect_container(name)["State"]["OOMKilled"]:
            print("[lab] The container ran out of memory. Raise the player's memory_mb.", file=sys.stderr)
        return code


if __name__ == "__main__":
    try:
        sys.exit(follow(sys.argv[1]))
    except DockerProblem as problem:
        print(f"[lab] {problem}", file=sys.stderr)
        sys.exit(DOCKER_FAILED)
