"""The league's game for an MCP client: its tools, the text that it reads, and the run that it leaves."""
