"""How scores, steps and standings read, for the command line and the app alike."""
