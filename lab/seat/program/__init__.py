"""The process that runs a seat's programs. It has FLE's namespace and tool clients, and no world."""
