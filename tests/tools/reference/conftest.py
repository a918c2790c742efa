from tests.seat.conftest import forks, open_seat, seat

__all__ = ["forks", "open_seat", "seat"]
