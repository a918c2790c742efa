"""What a seat can be asked, and its replies as bytes."""

import hashlib
import json
from dataclasses import astuple, dataclass
from typing import Literal

import msgspec

from lab.seat.handle import Seat
from lab.seat.types import Briefing, FinalOutcome, StepOutcome

Reply = tuple[Briefing, StepOutcome] | StepOutcome | FinalOutcome


@dataclass(frozen=True)
class SeatRequest:
    kind: Literal["open", "run", "skip", "finish"]
    seconds: int = 0
    code: str = ""

    @property
    def is_step(self) -> bool:
        return self.kind in ("run", "skip")

    def key_after(self, history: bytes) -> bytes:
        return hashlib.sha256(history + json.dumps(astuple(self)).encode()).digest()

    async def send_to(self, world: Seat) -> Reply:
        match self.kind:
            case "open":
                return world.briefing, world.opening
            case "run":
                return await world.run(self.code, self.seconds)
            case "skip":
                return await world.skip(self.seconds)
            case "finish":
                return await world.finish()

    def decode_reply(self, data: bytes | memoryview) -> Reply:
        fields = msgspec.msgpack.decode(data)  # Without types, which would turn a score of 0 into 0.0.
        if self.kind == "open":
            return Briefing(**fields[0]), StepOutcome(**fields[1])
        return FinalOutcome(**fields) if self.kind == "finish" else StepOutcome(**fields)


def encode_reply(reply: Reply) -> bytes | None:
    """None for a reply that MessagePack cannot hold, such as an output with half of a surrogate pair."""
    try:
        return msgspec.msgpack.encode(reply)
    except (UnicodeEncodeError, OverflowError):
        return None
