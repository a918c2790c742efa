"""Reading and writing the runtime contract's URIs: file://, a plain path, or HTTP GET and PUT."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import unquote

import aiohttp
from yarl import URL

from tournament.concurrency import write_in_thread
from tournament.run_folder.files import write_whole

HTTP_SECONDS = 60


async def read(uri: str) -> bytes:
    """Raises OSError, whose text never quotes an HTTP address: that may be signed."""
    if path := local_path(uri):
        return await asyncio.to_thread(path.read_bytes)
    async with _request("GET", uri) as response:
        return await response.read()


async def write_json(uri: str, document: bytes) -> None:
    """Raises OSError, as `read` does. A file appears whole or not at all."""
    if path := local_path(uri):
        await write_in_thread(_store, path, document)
    else:
        async with _request("PUT", uri, document):
            pass


def local_path(uri: str) -> Path | None:
    scheme, separator, rest = uri.partition("://")
    if not separator:
        return Path(uri)
    if scheme.lower() == "file":
        return Path(unquote(rest.removeprefix("localhost")))
    if scheme.lower() not in ("http", "https"):
        raise OSError("it must start with file://, http:// or https://")
    return None


def _store(path: Path, document: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, document)


@asynccontextmanager
async def _request(method: str, uri: str, body: bytes | None = None) -> AsyncIterator[aiohttp.ClientResponse]:
    headers = {"Content-Type": "application/json"} if body else {}
    timeout = aiohttp.ClientTimeout(total=HTTP_SECONDS)
    try:
        # A signed address must go out exactly as it is written.
        url = URL(uri, encoded=True)
        async with aiohttp.request(method, url, data=body, headers=headers, timeout=timeout) as response:
            response.raise_for_status()
            yield response
    except aiohttp.ClientResponseError as error:
        raise OSError(f"{method} answered HTTP {error.status}") from None
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise OSError(f"{method} failed with {type(error).__name__}") from None
