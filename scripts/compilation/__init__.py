"""Compiles the simulation with mypyc: `__main__` for a checkout, `hatch_hook` for `pip install`."""
