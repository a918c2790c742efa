"""The Factorio lab: embedded engine, seats, game server, and the CLI and TUI over them."""
