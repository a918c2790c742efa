"""What an entity says that it is doing, in the game's words."""

from enum import IntEnum, auto


class Status(IntEnum):
    WORKING = auto()
    NORMAL = auto()
    NO_FUEL = auto()
    NO_INGREDIENTS = auto()
    WAITING_FOR_SOURCE_ITEMS = auto()
    WAITING_FOR_SPACE_IN_DESTINATION = auto()
    FULL_OUTPUT = auto()
    ITEM_INGREDIENT_SHORTAGE = auto()
    FLUID_INGREDIENT_SHORTAGE = auto()
    NO_POWER = auto()
    LOW_POWER = auto()
    NO_RECIPE = auto()
    NO_INPUT_FLUID = auto()
    NO_MINABLE_RESOURCES = auto()
    NOT_PLUGGED_IN_ELECTRIC_NETWORK = auto()
    CHARGING = auto()
    DISCHARGING = auto()
    FULLY_CHARGED = auto()
    NO_RESEARCH_IN_PROGRESS = auto()
    MISSING_SCIENCE_PACKS = auto()
    PREPARING_ROCKET_FOR_LAUNCH = auto()
    WAITING_TO_LAUNCH_ROCKET = auto()
    LAUNCHING_ROCKET = auto()
    NO_AMMO = auto()
    TURNED_OFF_DURING_DAYTIME = auto()
