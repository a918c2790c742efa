"""The simulation. It knows no Lua, and costs time only when something happens: see `schedule`."""
