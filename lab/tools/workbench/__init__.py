"""A world in hand: run a program, take it back, fork. The console, the API, pytest and MCP all play on it."""
