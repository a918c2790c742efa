"""The game's `defines`."""

from lab.engine.sim.status import Status

EVENTS = {"on_tick": 0, "on_script_path_request_finished": 1}
BUILD_CHECKS = {
    "script": 0,
    "manual": 1,
    "manual_ghost": 2,
    "script_ghost": 3,
    "blueprint_ghost": 4,
    "ghost_revive": 5,
}
ROCKET_STAGES = {"building_rocket": 0, "rocket_rising": 1, "rocket_ready": 2, "rocket_flying": 3}

# These numbers are the game's own: they collide, and what FLE reports depends on that.
_INVENTORIES = {
    1: "fuel chest character_main item_main turret_ammo robot_cargo roboport_robot artillery_turret_ammo beacon_modules"
    " rocket",
    2: "furnace_source assembling_machine_input lab_input rocket_silo_input mining_drill_modules robot_repair car_trunk"
    " roboport_material",
    3: "furnace_result assembling_machine_output rocket_silo_output lab_modules character_guns",
    4: "furnace_modules assembling_machine_modules rocket_silo_modules character_ammo",
    5: "rocket_silo_rocket character_armor",
    6: "burnt_result rocket_silo_result",
    7: "character_vehicle",
    8: "character_trash",
}
_DIRECTIONS = "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"

DEFINES: dict[str, dict[str, int]] = {
    "build_check_type": BUILD_CHECKS,
    "direction": {name: index for index, name in enumerate(_DIRECTIONS)},
    "entity_status": {status.name.lower(): status.value for status in Status},
    "events": EVENTS,
    "inventory": {name: index for index, names in _INVENTORIES.items() for name in names.split()},
    "rocket_silo_status": ROCKET_STAGES,
}
