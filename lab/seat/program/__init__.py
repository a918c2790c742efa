"""The process that runs a seat's programs. It has FLE's namespace and tool clients, and no world."""

from lab.seat.program.main import serve

__all__ = ["serve"]
