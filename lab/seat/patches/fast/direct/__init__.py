"""FLE's busiest Lua, written again in Python that reads the embedded engine's simulation directly.

Nothing here imports FLE. Whatever is rare, and every failure whose words a program sees, is left to FLE's own Lua.
"""
