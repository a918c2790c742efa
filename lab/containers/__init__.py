"""Docker: Factorio servers and policy images.

`daemon` and the modules built on it load the Docker SDK, so others import them only once Docker is needed.
`names`, `rcon`, `state`, `threads` and `waiting` do not, and are also used for external servers.
"""
