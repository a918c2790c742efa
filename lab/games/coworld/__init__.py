"""Any Coworld game, run from a command or an image under the runtime contract."""
