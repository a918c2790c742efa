"""What users see and type: the command line, the app, pages, and the pytest plugin. They hold no game logic."""
