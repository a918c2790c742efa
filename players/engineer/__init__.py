"""The planner behind `players.engineer_player`: from a product's recipes to the programs that build its factory.

recipes    what is made from what, and in which machine
ratios     how many machines of each kind a rate takes
layout     the map, and what is planned to stand on it
rows       one recipe's machines side by side, between their belts and pipes
routes     belts and pipes from row to row
power      the steam plant and the poles
workshop   what must be crafted by hand first
planner    all of the above, for the fastest factory that the inventory allows
chores     a plan as programs
"""


class Infeasible(Exception):
    """This factory does not fit the map or the inventory. A smaller one may."""
