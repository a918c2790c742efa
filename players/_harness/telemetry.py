"""The per-episode zip of what a policy played and what came of it."""

import io
import json
import platform
import time
import zipfile
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import aiohttp

from players._harness.log import log
from players._harness.policy import Decided, Json

UPLOAD_SECONDS = 15


class Telemetry:
    """Records an episode, and stores it at a file:// or HTTP address. Without an address it stores nothing."""

    def __init__(self, upload_url: str | None, policy_module: str) -> None:
        self.url = upload_url or None
        self.enabled = bool(upload_url)  # false too once an upload has failed
        self.uploaded = False
        self.connections = 0
        self.meta: Json = {
            "policy_module": policy_module,
            "python": platform.python_version(),
            "started_at": time.time(),
        }
        self.events: list[Json] = []
        self.result: Json | None = None
        self._observed_at = time.monotonic()

    def on_welcome(self, welcome: Json) -> None:
        self.connections += 1
        self.meta |= {key: value for key, value in welcome.items() if key not in ("type", "api_docs")}
        self.meta["connections"] = self.connections

    def on_observation(self, step: int, observation: Json) -> None:
        self._observed_at = time.monotonic()
        if self.events and self.events[-1]["step"] == step - 1:
            outcome = observation.get("last_program") or {}
            self.events[-1].update(
                output=outcome.get("output"), error=outcome.get("error"), score=observation.get("score")
            )

    def on_program(self, step: int, code: str, harness_noop: bool) -> None:
        wall_ms = round((time.monotonic() - self._observed_at) * 1000)
        event = {"step": step, "code": code, "wall_ms": wall_ms, "harness_noop": harness_noop}
        event |= dict.fromkeys(("output", "error", "score"))  # they come with the next observation, if there is one
        self.events.append(event | ({"decision": code.decision} if isinstance(code, Decided) else {}))

    def on_done(self, result: Json) -> None:
        self.result = result or None

    def build_zip(self) -> bytes:
        scores = [event["score"] for event in self.events if event.get("score") is not None]
        summary = {
            "steps_answered": len(self.events),
            "error_steps": sum(bool(event.get("error")) for event in self.events),
            "harness_noops": sum(bool(event.get("harness_noop")) for event in self.events),
            "think_ms": sum(event.get("wall_ms", 0) for event in self.events),
            "final_score": scores[-1] if scores else None,
            "connections": self.connections,
            "result": self.result,
            "finished_at": time.time(),
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("meta.json", json.dumps(self.meta, indent=2, default=str))
            archive.writestr("events.jsonl", "".join(json.dumps(event, default=str) + "\n" for event in self.events))
            archive.writestr("summary.json", json.dumps(summary, indent=2, default=str))
        return buffer.getvalue()

    async def upload(self, session: aiohttp.ClientSession | None = None) -> bool:
        """Store the zip, once. A failure is only logged: telemetry must never cost an episode."""
        if not (self.url and self.enabled) or self.uploaded:
            return False
        try:
            await _store(self.build_zip(), self.url, session)
        except Exception as error:  # a policy can put anything into `meta` and `events`
            # The error's text is left out because it quotes the URL, which may be signed.
            cause = f"HTTP {error.status}" if isinstance(error, aiohttp.ClientResponseError) else type(error).__name__
            log(f"could not store telemetry ({cause})")
            self.enabled = False
        else:
            self.uploaded = True
        return self.uploaded


async def _store(archive: bytes, url: str, session: aiohttp.ClientSession | None) -> None:
    if url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(archive)
        return
    headers, timeout = {"Content-Type": "application/zip"}, aiohttp.ClientTimeout(total=UPLOAD_SECONDS)
    async with nullcontext(session) if session else aiohttp.ClientSession() as http:
        await http.put(url, data=archive, headers=headers, timeout=timeout, raise_for_status=True)
