"""The page of one replay, the lab's or the league's."""

from msgspec.structs import asdict

from lab.replay.schema import Replay
from lab.text import plain
from lab.views.report.frames import FrameDiffer, Json
from lab.views.report.page import Blobs, page


def replay_page(replay: Replay) -> str:
    """Raises ValueError if the replay holds an infinite number or NaN."""
    blobs = Blobs()
    match = {
        "task": plain(replay.task.key),
        "world": plain(replay.lab.world),
        "seed": None if replay.is_from_league else replay.lab.seed,
        "seats": [{"name": plain(seat.name), "score": seat.final_score} for seat in replay.seats],
        "replay": packed(replay, blobs),
    }
    return page(" vs ".join(seat.name for seat in replay.seats), "replay.js", match, blobs=blobs)


def packed(replay: Replay, blobs: Blobs) -> Json:
    frames = [list(map(FrameDiffer().frame, seat.steps)) for seat in replay.seats]
    return {"terrain": blobs.add(asdict(replay.terrain())), "frames": list(map(blobs.add, frames))}
