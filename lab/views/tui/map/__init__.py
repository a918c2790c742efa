"""The map of a seat's world: its colours, its drawing at each zoom, and the pane that pans over it."""
