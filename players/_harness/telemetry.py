"""The per-episode zip of what a policy played and what came of it."""

import io
import json
import platform
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import aiohttp

from players._harness.log import log
from players._harness.policy import Decided, Json

UPLOAD_SECONDS = 15


@dataclass
class StepEvent:
    step: int
    code: str
    wall_ms: int
    harness_noop: bool
    # These arrive with the next observation, so the last step never learns its output.
    output: str | None = None
    error: bool | None = None
    score: float | None = None

    def record(self) -> Json:
        return vars(self) | ({"decision": self.code.decision} if isinstance(self.code, Decided) else {})


class Telemetry:
    def __init__(self, policy_name: str) -> None:
        self._meta: Json = {"policy": policy_name, "python": platform.python_version()}
        self._events: dict[int, StepEvent] = {}
        self._connections = 0

    def welcomed(self, welcome: Json) -> None:
        self._connections += 1
        self._meta |= {key: value for key, value in welcome.items() if key not in ("type", "api_docs")}

    def answered(self, event: StepEvent) -> None:
        self._events[event.step] = event

    def observed(self, step: int, observation: Json) -> None:
        if event := self._events.get(step - 1):
            outcome = observation.get("last_program") or {}
            event.output, event.error = outcome.get("output"), outcome.get("error")
            event.score = observation.get("score")

    def archive(self, result: Json) -> bytes:
        events = self._events.values()
        summary = {
            "steps_answered": len(events),
            "error_steps": sum(bool(event.error) for event in events),
            "harness_noops": sum(event.harness_noop for event in events),
            "think_ms": sum(event.wall_ms for event in events),
            "connections": self._connections,
            "result": result or None,
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("meta.json", json.dumps(self._meta, indent=2))
            archive.writestr("events.jsonl", "".join(json.dumps(event.record()) + "\n" for event in events))
            archive.writestr("summary.json", json.dumps(summary, indent=2))
        return buffer.getvalue()


async def upload(archive: bytes, url: str) -> None:
    """Store the zip. A failure is logged and no more: telemetry must never cost an episode."""
    try:
        if url.startswith("file:"):
            path = Path(url2pathname(urlsplit(url).path))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive)
        else:
            timeout = aiohttp.ClientTimeout(total=UPLOAD_SECONDS)
            async with aiohttp.ClientSession(timeout=timeout, raise_for_status=True) as http:
                await http.put(url, data=archive, headers={"Content-Type": "application/zip"})
    except (OSError, aiohttp.ClientError) as error:
        # Not the error's text: it quotes the URL, which may be signed.
        cause = f"HTTP {error.status}" if isinstance(error, aiohttp.ClientResponseError) else type(error).__name__
        log(f"could not store telemetry at COWORLD_PLAYER_ARTIFACT_UPLOAD_URL ({cause})")
