"""The page of one replay, the lab's or the league's."""

from lab.text import plain
from lab.views.report.page import Blobs, page
from lab.views.report.scenes import Film, Json


def replay_page(film: Film) -> str:
    """Raises ValueError if the replay holds a number that is none."""
    replay, blobs = film.replay, Blobs()
    match = {
        "task": plain(replay.task.key),
        "world": plain(replay.lab.world),
        "seed": None if replay.is_from_league else replay.lab.seed,
        "seats": [{"name": plain(seat.name), "score": seat.final_score} for seat in replay.seats],
        "film": packed(film, blobs),
    }
    return page(" vs ".join(seat.name for seat in replay.seats), "replay.js", match, blobs=blobs)


def packed(film: Film, blobs: Blobs) -> Json:
    return {"terrain": blobs.add(film.terrain), "reels": [blobs.add(reel) for reel in film.reels]}
